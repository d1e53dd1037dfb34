"""Whether a text is English, for the rules that hold in English alone."""

import regex

from spanlore.core.document import Span

# Frequent in English, and no word of its neighbours: hence no "a", "in", "is", "to", "was" or "no".
_ENGLISH_WORD = regex.compile(
    r"""\b(?: the | and | of | or | with | without | from | that | this | these | which | there | it | its | they
      | their | she | his | we | you | were | been | have | had | does | did | would | could | cannot | but | any
      | when | after | said | denies | denied | negative | evidence | history | exam | reveal(?:s|ed) | showed
      | \w+n['\u2019]t )\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
# "Bank of America" keeps its English words in any language.
_CAPITALISED_NAME = regex.compile(r"(?<=\w,? )\p{Lu}\p{Ll}+(?: (?:of |and |the )*\p{Lu}\p{Ll}+)+")
_WORD = regex.compile(r"\p{L}+")
_WORDS_FOR_EACH = 8  # one English word in so many settles it
_OPENS_CLAUSE = regex.compile(r"(?<=(?:^|[^\w\s]|\n|\t)\s*)")
# Log odds against English at which a text leans to another language, and at which a sentence or a passage is in one.
_LEANS, _FOREIGN_SENTENCE, _FOREIGN_PASSAGE = 4, 10, 20
_FEWEST_WORDS = 3  # from which a language shows
_PASSAGE_MARGIN = 150  # characters either side of a cue


def is_foreign(text: str, bare: str, cue: Span, sentence: Span) -> bool:
    """Whether a cue stands in another language, as "no" does in "Ana vive no Porto". `bare` has no entities.

    Clipped English, such as "No edema, no anemia", looks like a Romance language. Its cues open their clauses or
    end their lines, so there it takes more evidence, and from the words outside the entities.
    """
    within = slice(*sentence)
    if _ENGLISH_WORD.search(text[slice(*cue)]):
        return False
    ends_line = text[cue.end : cue.end + 1] in "\r\n"
    if not (ends_line or _OPENS_CLAUSE.match(text[within], cue.start - sentence.start)):
        # English with foreign names, as in "Rui is not in São Paulo", shows in the words around them.
        may_be_foreign = len(_WORD.findall(bare[within])) < _FEWEST_WORDS or _odds(bare[within])
        return bool(may_be_foreign) and _odds(text[within]) > _LEANS
    passage = bare[max(0, cue.start - _PASSAGE_MARGIN) : cue.end + _PASSAGE_MARGIN]
    return _odds(bare[within]) > _FOREIGN_SENTENCE or (
        _odds(passage) > _FOREIGN_PASSAGE and _odds(text[within]) > _LEANS
    )


def is_plainly_english(text: str) -> bool:
    """By its commonest words; so is a text of one word, which is too little to tell."""
    words = len(_WORD.findall(text))
    return words < 2 or len(_ENGLISH_WORD.findall(_CAPITALISED_NAME.sub("", text))) * _WORDS_FOR_EACH >= words


def _odds(text: str) -> float:
    """The log odds of the likeliest language against English; 0 for English, and for too little to tell."""
    if is_plainly_english(text):
        return 0.0
    import py3langid  # its model takes half a second to load, which plain English is spared

    scores: dict[str, float] = dict(py3langid.rank(" ".join(text.split())))
    return max(scores.values()) - scores["en"]
