"""A document's relations between whole clusters, and their GraphML."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from spanlore.core.document import Document, Span
from spanlore.core.errors import Notices
from spanlore.text.layout import Layout

_SENTENCE_WORDS = 100  # how much of an endless sentence is quoted on either side
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_KEYS = {
    "node": ("name", "label", "mentions", "link_id"),
    "edge": ("relation", "score"),
    "all": ("document", "sentence"),
}


class Node(NamedTuple):
    number: int
    name: str
    label: str
    mentions: str
    sentence: str
    link_id: str


class Edge(NamedTuple):
    head: Node
    tail: Node
    label: str
    score: str
    sentence: str


def merged_graph(document: Document) -> tuple[list[Node], list[Edge]]:
    """A node for each cluster and for each span outside any, named by its first mention that is an entity."""
    layout, labels = Layout.of(document), {entity.span: entity.label for entity in document.entities or ()}
    ids = {entity.span: entity.links[0].id for entity in document.entities or () if entity.links}
    clustered = {mention for cluster in document.clusters or () for mention in cluster}
    groups = [*map(sorted, document.clusters or ()), *([span] for span in set(document.spans()) - clustered)]
    nodes: list[Node] = []
    node_of: dict[Span, Node] = {}
    for mentions in sorted(filter(None, groups)):
        main = next((mention for mention in mentions if mention in labels), mentions[0])
        texts = " | ".join(dict.fromkeys(_text(document, mention) for mention in mentions))
        link_id = next((ids[mention] for mention in mentions if mention in ids), "")
        nodes.append(
            Node(
                len(nodes),
                _text(document, main),
                labels.get(main, ""),
                texts,
                _sentence(layout, main),
                link_id,
            )
        )
        node_of |= dict.fromkeys(mentions, nodes[-1])
    edges = [
        Edge(
            node_of[r.head],
            node_of[r.tail],
            r.label,
            "" if r.score is None else str(r.score),
            _sentence(layout, r.head, r.tail),
        )
        for r in document.relations or ()
    ]
    return nodes, edges


def write_graphml(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    out.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    for domain, names in _KEYS.items():
        for name in names:
            kind = "double" if name == "score" else "string"
            out.write(f'<key id="{name}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>\n')
    out.write('<graph edgedefault="directed">\n')
    for number, document in enumerate(documents, start=1):
        (nodes, edges), source = merged_graph(document), name_of(document, number)
        for node in nodes:
            data = dict(zip(Node._fields[1:], node[1:], strict=True))
            out.write(_element("node", {"id": f"d{number}n{node.number}"}, document=source, **data))
        for head, tail, label, score, sentence in edges:
            ends = {"source": f"d{number}n{head.number}", "target": f"d{number}n{tail.number}"}
            out.write(_element("edge", ends, relation=label, score=score, document=source, sentence=sentence))
    out.write("</graph>\n</graphml>\n")


def _element(tag: str, attributes: dict[str, str], **data: str) -> str:
    element = Element(tag, attributes)
    for key, value in data.items():
        if value:
            SubElement(element, "data", key=key).text = _NOT_XML.sub("\ufffd", value)
    return tostring(element, encoding="unicode") + "\n"


def name_of(document: Document, number: int) -> str:
    return str(number if document.id is None else document.id)


def _text(document: Document, span: Span) -> str:
    return " ".join(document.text[span.start : span.end].split())


def _sentence(layout: Layout, *spans: Span) -> str:
    first, end = layout.words_of(Span(min(span.start for span in spans), max(span.end for span in spans)))
    if first >= end:
        return ""
    start = max(layout.sentences[layout.sentence_at(first)], first - _SENTENCE_WORDS)
    stop = min(layout.sentences[layout.sentence_at(end - 1) + 1], end + _SENTENCE_WORDS)
    return _text(layout.document, layout.characters(Span(start, stop)))
