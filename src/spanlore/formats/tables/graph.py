"""A document's relations between whole clusters, and their GraphML."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TextIO

from spanlore.core.document import MARKS, Document, Relation, Span
from spanlore.core.errors import Notices
from spanlore.core.links import best_link
from spanlore.formats.json_objects import json_line
from spanlore.formats.tables.graphml import Item, write_graph
from spanlore.formats.tables.quotes import Quotes

_KEYS = dict.fromkeys(
    ("name", "label", "mentions", "link_id", "relation", "document", "sentence", "columns"), "string"
)
_KEYS |= {"score": "double", "negated": "boolean", "uncertain": "boolean"}


class Node(NamedTuple):
    """`entities` are those of its mentions that are entities."""

    number: int
    name: str
    label: str
    mentions: str
    sentence: str
    link_id: str | None
    entities: list[Span]

    def entity_for(self, mention: Span) -> Span:
        """For a pronoun, the entity that it refers to."""
        return mention if mention in self.entities or not self.entities else self.entities[0]


class Edge(NamedTuple):
    head: Node
    tail: Node
    relation: Relation
    sentence: str


def merged_graph(document: Document) -> tuple[list[Node], list[Edge]]:
    """A node for each cluster and for each span outside any, named by its first mention that is an entity."""
    quotes, labels = Quotes(document), {entity.span: entity.label for entity in document.entities or ()}
    ids = {entity.span: link.id for entity in document.entities or () if (link := best_link(entity))}
    clustered = {mention for cluster in document.clusters or () for mention in cluster}
    groups = [
        *map(sorted, document.clusters or ()),
        *([span] for span in set(replace(document, records=None).spans()) - clustered),
    ]
    nodes: list[Node] = []
    node_of: dict[Span, Node] = {}
    for number, mentions in enumerate(sorted(filter(None, groups))):
        entities = [mention for mention in mentions if mention in labels]
        main = (entities or mentions)[0]
        name, label = quotes.text(main), labels.get(main, "")
        texts = " | ".join(dict.fromkeys(map(quotes.text, mentions)))
        link_id = next(filter(None, map(ids.get, mentions)), None)
        nodes.append(Node(number, name, label, texts, quotes.sentence(main), link_id, entities))
        node_of |= dict.fromkeys(mentions, nodes[-1])
    edges = [
        Edge(node_of[r.head], node_of[r.tail], r, quotes.sentence(r.head, r.tail))
        for r in document.relations or ()
    ]
    return nodes, edges


def write_graphml(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    def items() -> Iterator[Item]:
        for number, document in enumerate(documents, start=1):
            nodes, edges = merged_graph(document)
            columns = json_line(dict(document.extra)).strip() if document.extra else None
            source = {"document": number if document.id is None else document.id, "columns": columns}
            yield from (Item((f"d{number}n{node.number}",), node._asdict() | source) for node in nodes)
            for head, tail, relation, sentence in edges:
                data = {"relation": relation.label, "score": relation.score, "sentence": sentence}
                marks = {name: relation.attributes.get(name) is True or None for name in MARKS}
                yield Item((f"d{number}n{head.number}", f"d{number}n{tail.number}"), data | source | marks)

    write_graph(items(), _KEYS, out)
