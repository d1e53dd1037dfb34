"""A document's annotations shared out among its sentences, which are reviewed one by one, and put together again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple, TypedDict

from spanlore.core.document import Document, Entity, Field, Record, Span
from spanlore.core.errors import Notices
from spanlore.formats.jsonl import from_record, to_record
from spanlore.text.layout import Layout

Item = dict[str, Any]
Forms = dict[str, list[str]]  # the roles of each label of records
State = Literal["open", "checked", "skipped"]
_OF_THE_WHOLE = ("word_offsets", "sentence_offsets", "page_offsets")


class Content(TypedDict):
    """As in the JSONL, with the document's offsets. A mention has a `cluster`.

    A relation lies with its head, and a record with its anchor, wherever its fields are.
    """

    entities: list[Item]
    relations: list[Item]
    mentions: list[Item]
    records: list[Item]


class Scope(TypedDict):
    """What the reviewer was asked to look for in a sentence. `labels` is `None` for all."""

    labels: Sequence[str] | None
    relations: bool
    clusters: bool
    records: Forms


class Sentence(NamedTuple):
    position: int
    span: Span
    content: Content
    scope: Scope


def no_content() -> Content:
    return Content(entities=[], relations=[], mentions=[], records=[])


def scorable(content: Content) -> list[Item]:
    """What has a score until a person decides it."""
    fields = (field for record in content["records"] for field in record["fields"])
    return [*content["entities"], *content["relations"], *content["records"], *fields]


def sentence_spans(document: Document) -> list[Span]:
    """At least one. None ends inside an annotation, or where a name could go on."""
    layout = Layout.of(document)
    inside = {word for start, end in map(layout.words_of, document.spans()) for word in range(start + 1, end)}
    edges = [word for word in layout.firm_sentences() if word not in inside]
    return [layout.characters(Span(*pair)) for pair in pairwise(edges)] or [Span(0, len(document.text))]


def shared_out(document: Document, sentences: Sequence[Span], offset: int = 0) -> list[Content]:
    """Of a document that is the text from `offset` on. What crosses a sentence's end is left out.

    A cluster's number is the place of its first mention, so that it stays when a text is read again.
    """
    whole = to_record(document)
    mentions = [
        mention._asdict() | {"cluster": min(cluster).start + offset}
        for cluster in document.clusters or ()
        for mention in cluster
    ]
    contents = [no_content() for _ in sentences]

    def add(layer: Literal["entities", "relations", "mentions", "records"], item: Item, span: Span) -> None:
        at = bisect_right(sentences, span.start, key=lambda sentence: sentence.start) - 1
        if sentences[at].contains(span):
            contents[at][layer].append(item)

    def moved(item: Item) -> Item:
        kept = {key: value for key, value in item.items() if key not in ("text", "page")}
        return kept | span_of(item).shifted(offset)._asdict()

    for entity in map(moved, whole.get("entities", ())):
        add("entities", entity, span_of(entity))
    for relation in whole.get("relations", ()):
        ends = {end: moved(relation[end]) for end in ("head", "tail")}
        add("relations", relation | ends, span_of(ends["head"]))
    for mention in map(moved, mentions):
        add("mentions", mention, span_of(mention))
    for record in whole.get("records", ()):
        record.pop("annotated_roles", None)  # the scope says that, once the sentence is checked
        record |= {"anchor": moved(record["anchor"]), "fields": list(map(moved, record["fields"]))}
        add("records", record, span_of(record["anchor"]))
    return contents


def assembled(plain: Item, contents: Sequence[Content], scope: Scope, forms: Forms) -> Document:
    """The `plain` document with these annotations. A relation needs both its ends.

    `forms` are today's, which may have more labels and roles than were looked for.
    """
    entities = [entity for content in contents for entity in content["entities"]]
    mentions = [mention for content in contents for mention in content["mentions"]]
    named = set(map(span_of, entities))
    known = named | set(map(span_of, mentions))
    relations = [r for content in contents for r in content["relations"] if known >= _ends(r)]
    needed = set[Span]().union(*map(_ends, relations)) - named
    by_cluster = defaultdict[int, list[Item]](list)
    for mention in mentions:
        by_cluster[mention["cluster"]].append(span_of(mention)._asdict())
    clusters = [
        cluster for cluster in by_cluster.values() if len(cluster) > 1 or span_of(cluster[0]) in needed
    ]
    layers: Item = {
        "entities": entities,
        "relations": relations if relations or scope["relations"] else None,
        "clusters": clusters if clusters or scope["clusters"] else None,
        "annotated_labels": scope["labels"],
    }
    if (records := [r for content in contents for r in content["records"]]) or scope["records"]:
        layers |= _records_layer(records, scope["records"], forms)
        if not entities and scope["labels"] is not None and not scope["labels"]:
            layers |= {"entities": None, "annotated_labels": None}
    return from_record(plain | layers, "", Notices())


def _records_layer(records: Sequence[Item], looked_for: Forms, forms: Forms) -> Item:
    def with_roles(record: Item) -> Item:
        roles, all_roles = looked_for.get(record["label"], []), forms.get(record["label"], [])
        return record if set(roles) >= set(all_roles) else record | {"annotated_roles": sorted(roles)}

    return {
        "records": list(map(with_roles, records)),
        "partial_records": not looked_for.keys() >= forms.keys(),
    }


def runs(plain: Item, sentences: Sequence[Sentence], count: int, forms: Forms) -> Iterator[Document]:
    """Neighbours among `sentences` as one document. It is the whole one if they are all `count` of its sentences."""
    for _, group in groupby(enumerate(sentences), lambda numbered: numbered[1].position - numbered[0]):
        run = [sentence for _, sentence in group]
        contents, scope = (
            [sentence.content for sentence in run],
            _common([sentence.scope for sentence in run]),
        )
        if len(run) == count:
            yield assembled(plain, contents, scope, forms)
            continue
        part = {key: value for key, value in plain.items() if key not in _OF_THE_WHOLE}
        if "id" in plain:
            part["id"] = f"{plain['id']}#{run[0].position + 1}"
        yield from assembled(part, contents, scope, forms).sliced([Span(run[0].span.start, run[-1].span.end)])


def without_guesses(document: Document) -> Document:
    """Without scores, evidence and candidates, and without the links that a model offered after its first.

    The page shows no link of a field, so a model's go.
    """

    def settled(entity: Entity) -> Entity:
        links = entity.links and tuple(
            replace(link, score=None) for at, link in enumerate(entity.links) if not at or link.score is None
        )
        return replace(entity, score=None, evidence=(), sources=(), links=links, candidates=())

    def settled_field(field: Field) -> Field:
        given = tuple(link for link in field.links or () if link.score is None)
        return replace(field, score=None, links=given or None)

    def settled_record(record: Record) -> Record:
        return replace(record, score=None, fields=tuple(map(settled_field, record.fields)))

    return replace(
        document,
        records=document.records and list(map(settled_record, document.records)),
        entities=document.entities and list(map(settled, document.entities)),
        relations=document.relations and [replace(r, score=None) for r in document.relations],
    )


def span_of(item: Item) -> Span:
    return Span(item["start"], item["end"])


def _common(scopes: Sequence[Scope]) -> Scope:
    named = [set(scope["labels"]) for scope in scopes if scope["labels"] is not None]
    return Scope(
        labels=sorted(set.intersection(*named)) if named else None,
        relations=all(scope["relations"] for scope in scopes),
        clusters=all(scope["clusters"] for scope in scopes),
        records={
            label: [role for role in roles if all(role in scope["records"][label] for scope in scopes)]
            for label, roles in scopes[0]["records"].items()
            if all(label in scope["records"] for scope in scopes)
        },
    )


def _ends(relation: Item) -> set[Span]:
    return {span_of(relation["head"]), span_of(relation["tail"])}
