"""Cloze prompts such as "Orvo and other <mask>.", which stand behind a window and ask the encoder what a name is.

"Orvo is a <mask>." is longer, and its article rules out "album" and "event".
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from spanlore.core.document import Span
from spanlore.methods.span.statements import Said
from spanlore.text.subwords import SubwordTokenizer
from spanlore.text.windows import Block, Window


class Prompts:
    def __init__(self, tokenizer: SubwordTokenizer, mask: int, positions: int) -> None:
        self._positions, self._full_stop = positions, tokenizer.of_word(".", attached=True)[-1]
        self._question = [*tokenizer.of_word("and"), *tokenizer.of_word("other"), mask, self._full_stop]

    def about(self, window: Window, name: Span, statements: Sequence[Said] = ()) -> Block | None:
        """The statements and then the question, if they fit the encoder. The name is spelt as in the window."""
        first, end = (window.edges[word - window.seen.start] for word in name)
        named = list(zip(window.ids[first:end], window.block.types[first:end], strict=True))
        subwords = [
            *chain.from_iterable(
                [*_untyped(said.before), *named, *_untyped([*said.after, self._full_stop])]
                for said in statements
            ),
            *named,
            *_untyped(self._question),
        ]
        if window.subwords + len(subwords) > self._positions:
            return None
        return Block([subword for subword, _ in subwords], [kind for _, kind in subwords])


def mask_rows(prompts: Iterable[Block]) -> list[int]:
    """Where each mask is among the subwords of these prompts: before the full stop."""
    return [end - 2 for end in accumulate(len(prompt.ids) for prompt in prompts)]


def _untyped(ids: Iterable[int]) -> list[tuple[int, int]]:
    return [(subword, 0) for subword in ids]
