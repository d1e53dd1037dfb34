"""Which words a list's own synonyms show to be interchangeable, as "disease" and "disorder" may be, or optional."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, permutations, starmap, zip_longest
from operator import mul

from spanlore.knowledge.terms.lists import TermLists
from spanlore.text.spelling import key_of, stems

_MOST_WORDS_CHANGED = 2
_NAMES_TRIED = 2500


class Rewordings:
    def __init__(self, lists: TermLists) -> None:
        self._lists = lists
        self._share_kept = lru_cache(20_000)(self._counted)

    def bear_out(self, ours: set[str], theirs: set[str], least: float) -> bool:
        """Whether a name with one set of words means what the other does, with a support of `least`, from 0 to 1.

        The support is the product of the changes' shares, so one poor change spares counting the other.
        """
        fewer, more = sorted((sorted(ours - theirs), sorted(theirs - ours)), key=len)
        if not 0 < len(more) <= _MOST_WORDS_CHANGED:
            return False
        counts = self._lists.word_counts([*fewer, *more])

        def supports(order: Sequence[str]) -> Iterator[float]:
            pairs = zip_longest(order, fewer, fillvalue="")
            rarer_first = [
                (other, word) if other and counts.get(other, 0) < counts.get(word, 0) else (word, other)
                for word, other in pairs
            ]
            changes = sorted(rarer_first, key=lambda change: counts.get(change[0], 0))
            return accumulate(starmap(self._share_kept, changes), mul)

        return any(all(support >= least for support in supports(order)) for order in permutations(more))

    def _counted(self, word: str, other: str) -> float:
        """Of the listed names that are still listed with `other` in place of `word`, those that keep their term."""
        if not word.isalpha():
            return 0
        before, after = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for key, term in self._lists.keys_with_stems(stems([word]), _NAMES_TRIED):
            if word in (parts := key.split()):
                parts.remove(word)
                before[key_of([*parts, other]) if other else " ".join(parts)].add(term)
        for key, term in self._lists.listed_keys(before):
            after[key].add(term)
        kept = {min(both) for key, terms in after.items() if (both := terms & before[key])}
        changed = {(min(before[key]), min(terms)) for key, terms in after.items() if not terms & before[key]}
        return len(kept) / (len(kept) + len(changed) + 2)
