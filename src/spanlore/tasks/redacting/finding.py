"""What is to be removed from each text: a model's entities, and what has a form."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple, cast

import regex

from spanlore.core.document import Document, Entity, Span
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelEntry, label_text, same_label
from spanlore.model.model import Model
from spanlore.tasks.drafters.mapping import mapped
from spanlore.tasks.drafters.model import asked_for_labels
from spanlore.tasks.drafters.patterns import PatternDrafter
from spanlore.tasks.redacting.addresses import addresses
from spanlore.tasks.redacting.people import announced, is_person, whole_name
from spanlore.tasks.redacting.vocabulary import WORD, Vocabulary
from spanlore.text.forms import FORMS, long_numbers
from spanlore.text.subwords import SubwordTokenizer

ADDRESS, BIRTH_DATE, NUMBER = "ADDRESS", "BIRTH_DATE", "NUMBER"
_FORMS = {name.upper().replace(" ", "_"): form for name, form in FORMS.items()}
_PLACE = regex.compile(r"\b(?:location|geopolitical|facility|place|city|street|country|address)")
# Models take these labels and abbreviations for names.
_NO_NAME = regex.compile(
    r"(?i)iban|bic|ssn|dob|id|ip|pin|zip|url|fax|tel|phone|mobile|e-?mail|eur|usd|gbp|mon|tue|wed|thu|fri"
)
_BETWEEN_WORDS = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu})")
_SUFFIX = regex.compile(r"\.[a-z]{2,5}$")
_MOST_WORDS_OF_A_VALUE, _LEAST_SCORE_OF_A_LONE_WORD = 4, 0.8


class Field(NamedTuple):
    """A text, a cell under its `heading`, or a `title`: an id, a heading, or the name of a file or a sheet.

    A title is too short for a model to judge, and must stay distinct. It loses people and confirmed forms.
    """

    text: str
    heading: str = ""
    title: bool = False


class Found(NamedTuple):
    """A `guess` is one word that was taken for a name only once it was given a capital."""

    span: Span
    label: str
    kind: Literal["person", "name", "form"]
    guess: bool = False


class _Reading(NamedTuple):
    """`lead` characters of a heading, and then a field's text from `start`."""

    text: str
    lead: int
    start: int = 0
    people_alone: bool = False
    is_recased: bool = False

    def placed(self, found: Iterable[Found]) -> Iterator[Found]:
        """In the field."""
        for item in found:
            if item.span.end > self.lead:
                span = Span(max(item.span.start, self.lead), item.span.end)
                yield item._replace(span=span.shifted(self.start - self.lead))

    def bears_out(self, entity: Entity) -> bool:
        """A capital of our own makes any rare word look miscellaneous, as does the letter of a code such as R-101."""
        if same_label(entity.label, "misc") and (
            self.is_recased or not regex.search(r"\p{L}{2}", entity.text)
        ):
            return False
        is_lone = self.is_recased and entity.text == self.text[self.lead :]
        is_doubtful = is_lone and (entity.score or 1) < _LEAST_SCORE_OF_A_LONE_WORD
        return entity.end > self.lead and not is_doubtful and not _NO_NAME.fullmatch(entity.text)


class Finder:
    """`labels` are those that it looks for: the `chosen` ones, or else all."""

    def __init__(self, model: Model, entries: Mapping[str, LabelEntry], chosen: Collection[str]) -> None:
        self._patterns, model = PatternDrafter(entries), asked_for_labels(model, entries)
        self._model, theirs = model, model.inventory.labels
        if model.inventory.record_roles and not (theirs or chosen):
            raise SpanloreError(
                "this model finds records and no entities, so it would leave every name in. "
                "Use one that finds people."
            )
        self._renamed = {label: label for label in theirs} | mapped(theirs, entries, "", Notices())
        self._people = list(filter(is_person, theirs))
        self._places = {label for label in theirs if _PLACE.search(label_text(label, {})[0])}
        self.vocabulary = Vocabulary(_tokenizer(model).of_word)
        known = dict.fromkeys(
            [*self._renamed.values(), *sorted(self._patterns.labels), *_FORMS, ADDRESS, NUMBER]
        )
        names = {
            label: [label, *(old for old, new in self._renamed.items() if new == label)] for label in known
        }
        for label in chosen:
            if not any(same_label(label, name) for alike in names.values() for name in alike):
                raise SpanloreError(f"the model has no label {label!r}. Choose from: {', '.join(known)}.")
        for label, entry in entries.items():
            if not entry.relation and label not in known:
                raise SpanloreError(
                    f'nothing finds the label {label!r}. Give it a pattern, or "from" one of: {", ".join(theirs)}.'
                )
        self.labels = [
            label
            for label in known
            if not chosen or any(same_label(name, wanted) for name in names[label] for wanted in chosen)
        ]

    def __call__(self, fields: Sequence[Field]) -> list[list[Found]]:
        readings = {field: list(self._readings(field)) for field in fields}
        with_words = (it.text for it in chain(*readings.values()) if WORD.search(it.text, it.lead))
        entities = {
            it.text: it.entities or () for it in self._model.annotate(list(dict.fromkeys(with_words)))
        }
        results = {}
        for field, several in readings.items():
            found = list(self._forms(field))
            for reading in several:
                found += reading.placed(self._names(reading, entities.get(reading.text, ())))
            results[field] = [item for item in found if item.label in self.labels]
        return [results[field] for field in fields]

    def _readings(self, field: Field) -> Iterator[_Reading]:
        """The text as it is, and again where it may hide a name in the wrong case. A short cell follows its heading."""
        text = regex.sub(r"[_.-]", " ", _SUFFIX.sub("", field.text)) if field.title else field.text
        is_short = len(text.split()) <= _MOST_WORDS_OF_A_VALUE
        lead = _lead(field) if is_short and not field.title else ""
        yield _Reading(lead + text, len(lead), people_alone=field.title)
        for start, recased in self.vocabulary.recased(text) if self._people else ():
            # In a sentence that begins with a capital, a rare word in lower case is seldom a place or a company.
            typed = text[start : start + len(recased)]
            people_alone = field.title or not (typed.islower() or typed.isupper())
            yield _Reading(lead + recased, len(lead), start, people_alone, is_recased=True)

    def _forms(self, field: Field) -> Iterator[Found]:
        for span, label, _ in self._patterns.matches(Document(field.text)):
            yield Found(span, label, "form")
        reading = _Reading(_lead(field) + field.text, len(_lead(field)))
        for label, form in (_FORMS if field.title else _FORMS | {NUMBER: long_numbers}).items():
            yield from reading.placed(Found(span, label, "form") for span in form(reading.text))

    def _names(self, reading: _Reading, entities: Sequence[Entity]) -> Iterator[Found]:
        text, vocabulary = reading.text, self.vocabulary
        entities = list(filter(reading.bears_out, entities))
        if not reading.people_alone:
            places = [entity.span for entity in entities if entity.label in self._places]
            others = [entity.span for entity in entities if entity.label not in self._places]
            yield from (Found(span, ADDRESS, "form") for span in addresses(text, places, others, vocabulary))
        if self._people:
            entities += (Entity(*span, self._people[0]) for span in announced(text, vocabulary))
        for entity in entities:
            if (of_person := entity.label in self._people) or not reading.people_alone:
                span = whole_name(text, entity.span, vocabulary, of_person)
                guess = reading.is_recased and text[slice(*span)].isalpha()
                yield Found(span, self._renamed[entity.label], "person" if of_person else "name", guess)


def _tokenizer(model: Model) -> SubwordTokenizer:
    network = getattr(model.predictor, "network", None)  # the template method has none, and is never exported
    return cast(SubwordTokenizer, network.tokenizer if network else model.method.encoder.subword_tokenizer)


def _lead(field: Field) -> str:
    """A cell under "birth_date" is read as "birth date: 3 May 1980"."""
    return f"{_BETWEEN_WORDS.sub(' ', field.heading[-40:])}: " if field.heading else ""
