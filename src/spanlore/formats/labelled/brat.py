"""brat's standoff: `X.txt`, with its annotations in `X.ann`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote, unquote

from spanlore.core.document import Document, Link, Span
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.files import encoding_of, numbered_lines
from spanlore.core.groups import merged_groups
from spanlore.core.links import is_certain
from spanlore.formats.labelled.brat_events import EVENT, add_events, numbered
from spanlore.formats.labelled.offsets import RawSpan
from spanlore.formats.labelled.standoff import Standoff, resolved, standoffs_in
from spanlore.formats.request import Request

CONFIGURATION = "annotation.conf"
_TEMPLATE = """[entities]
{entities}[relations]
{relations}Equiv Arg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive
<OVERLAP> Arg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
[events]
{events}[attributes]
{attributes}"""
_MENTION = "_mention"  # brat gives every span a type; this one marks a span that is no entity
_SPAN = re.compile(r"(T\S*)\s+(\S+)\s+(\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_RELATION = re.compile(r"(R\S*)\s+(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)(?:\s.*)?")
_NORMALISATION = re.compile(r"N\S*\s+\S+\s+(\S+)\s+(\S+:\S+)(?:\s(.*))?")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(?:\s+(\S.*?))?\s*")
_MARKS = dict.fromkeys(("negation", "negated"), "negated")
_MARKS |= dict.fromkeys(("speculation", "speculated", "uncertain"), "uncertain")
_VALUES = {None: True, "true": True, "false": False}
# brat wants every id to name its database. Ours is "terms", followed by the link's source if it has one.
_TERM = re.compile(r"terms(?:\.([^:]+))?:(.*)")


def annotations_of(text: Path) -> Path | None:
    return next(filter(Path.is_file, map(text.with_suffix, (".ann", ".ANN"))), None)


def text_of(annotations: Path) -> Path | None:
    return next(filter(Path.is_file, map(annotations.with_suffix, (".txt", ".TXT"))), None)


def read(path: Path, request: Request) -> Iterator[Document]:
    return read_together([path], request)


def read_together(paths: Iterable[Path], request: Request) -> Iterator[Document]:
    return resolved(standoffs_in(paths, request, lambda path, _: [_standoff(path, request)]), request)


def write(documents: Iterable[Document], folder: Path, notices: Notices) -> None:
    folder.mkdir()
    types = {name: set[str]() for name in ("entities", "relations", "events", "attributes")}
    for number, document in enumerate(documents, start=1):
        stem = re.sub(r"[^\w-]+", "_", Path(str(document.id or "")).stem)[:40]
        name = f"{number:06}-{stem}".rstrip("-")
        (folder / f"{name}.txt").write_bytes(document.text.encode(errors="replace"))
        if (document.entities, document.records) != (None, None) or any(document.layers().values()):
            lines = "".join(_lines(document, types, notices))
            (folder / f"{name}.ann").write_bytes(lines.encode(errors="replace"))
    configuration = _TEMPLATE.format(
        entities="".join(f"{label}\n" for label in sorted(types["entities"])),
        relations="".join(f"{label} Arg1:<ENTITY>, Arg2:<ENTITY>\n" for label in sorted(types["relations"])),
        events="".join(
            f"{label} {', '.join(f'{role}*:<ENTITY>' for role in roles)}\n"
            for label, roles in _grouped(types["events"])
        ),
        attributes="".join(
            f"{name} Arg:<ANY>, Value:{'|'.join(values)}\n" if values else f"{name} Arg:<ANY>\n"
            for name, values in _grouped(types["attributes"])
        ),
    )
    (folder / CONFIGURATION).write_bytes(configuration.encode(errors="replace"))


def holds_only_output(folder: Path) -> bool:
    """Whether each file is one that `write` made: the configuration, or a text in its numbering with its .ann."""
    stems = sorted(text.stem for text in folder.glob("*.txt"))
    ours = [stem for n, stem in enumerate(stems, start=1) if re.fullmatch(rf"{n:06}(-[\w-]+)?", stem)]
    written = {CONFIGURATION, *(stem + suffix for stem in ours for suffix in (".txt", ".ann"))}
    has_configuration = (folder / CONFIGURATION).exists()
    return all(has_configuration and path.name in written and path.is_file() for path in folder.iterdir())


def _standoff(path: Path, request: Request) -> Standoff:
    source, annotations, notices = text_of(path), annotations_of(path), request.notices
    if source is None or annotations is None:
        raise SpanloreError(
            "brat needs a .txt file and an .ann file of the same name. Add the other.", str(path)
        )
    standoff = Standoff(request.text(source, newline=""), str(annotations), str(source))
    lost: set[str] = set()
    relations, groups, events = [], [], []
    # A few names are too little to guess an encoding from, so the text's serves unless theirs is plain.
    is_unicode = not request.encoding and encoding_of(annotations).startswith("utf")
    for number, line in numbered_lines(annotations, None if is_unicode else request.encoding_of(source)):
        where = f"{annotations}, line {number}"
        if span := _SPAN.fullmatch(line):
            fragments = sorted(Span(*map(int, part.split())) for part in span[3].split(";"))
            start, end = fragments[0].start, fragments[-1].end
            # brat itself cuts a span at each line end, so fragments with only white space between are one.
            covered = sum(len("".join(standoff.text[slice(*part)].split())) for part in fragments)
            if len(fragments) > 1 and len("".join(standoff.text[start:end].split())) > covered:
                lost.add(span[1])
                notices.add("fragments", "Spans in several fragments left out", f"{where}: {span[1]}")
            else:
                standoff.add_span(span[1], RawSpan(start, end, span[4] or None), {span[2]} - {_MENTION})
        elif relation := _RELATION.fullmatch(line):
            relations.append((relation, where))
        elif linked := _NORMALISATION.fullmatch(line):
            key, code, name = linked.groups()
            standoff.links[key] = (*standoff.links.get(key, ()), _link(code, name or None))
        elif attribute := _ATTRIBUTE.fullmatch(line):
            name, key, value = attribute.groups()
            standoff.attributes[key][_MARKS.get(name.lower(), name)] = _VALUES.get(value, value)
        elif event := EVENT.fullmatch(line):
            lost.add(event[1])
            events.append((event, where))
        elif line.startswith("*"):
            groups.append(line.split()[2:])
        elif line[:1] in ("E", "A", "M", "N", "#"):
            lost.add(line.split()[0])
            standoff.partial_records |= line[0] == "E"
            notices.add("other-annotation", "Notes, and events without a trigger, left out", where)
        elif line.strip():
            raise SpanloreError(
                f"found {line[:80]!r}, which is no brat annotation. Mend or remove it.", where
            )
    for relation, where in relations:
        name, label, first_role, head, second_role, tail = relation.groups()
        if lost & {head, tail}:
            notices.add("relation-lost", "Relations left out with one of their arguments", f"{where}: {name}")
        else:
            swapped = (first_role.lower(), second_role.lower()) == ("arg2", "arg1")
            standoff.relations.append((tail, head, label) if swapped else (head, tail, label))
            standoff.attributes[standoff.relations[-1]] = standoff.attributes[name]
    clusters = merged_groups([key for key in group if key not in lost] for group in groups)
    standoff.clusters = [cluster for cluster in clusters if len(cluster) > 1]
    add_events(standoff, events, lost, notices)
    return standoff


def _link(code: str, name: str | None) -> Link:
    if term := _TERM.fullmatch(code):
        return Link(unquote(term[2]), name, source=term[1] and unquote(term[1]))
    return Link(code, name)


def _lines(document: Document, types: dict[str, set[str]], notices: Notices) -> Iterator[str]:
    def one_word(label: str, layer: str = "") -> str:
        word = "_".join(label.split())
        if layer:
            types[layer].add(word)
        if word != label:
            notices.add("label-spaces", "Labels written with _ for each space", label)
        return word

    records = document.records or ()
    fields = [field for record in records for field in record.fields]
    spans = [(entity.span, entity.label) for entity in document.entities or ()]
    mentions = {*replace(document, records=None).spans(), *(field.span for field in fields)}
    spans += [(span, _MENTION) for span in sorted(mentions - {span for span, _ in spans})]
    keys = {span: f"T{number}" for number, (span, _) in enumerate(spans, start=1)}
    triggers = list(dict.fromkeys((record.anchor, record.label) for record in records))
    trigger_keys = {trigger: f"T{number}" for number, trigger in enumerate(triggers, start=len(spans) + 1)}
    for number, (span, label) in enumerate([*spans, *triggers], start=1):
        parts = list(re.compile(r"[^\r\n]+").finditer(document.text, *span))
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        word = one_word(label, "entities" if number <= len(spans) else "")
        yield f"T{number}\t{word} {offsets}\t{' '.join(part[0] for part in parts)}\n"
    entities = list(enumerate(document.entities or (), start=1))
    linked = {keys[field.span]: field.links for field in fields if field.links}
    linked |= {f"T{at}": entity.links for at, entity in entities if entity.links}
    links = ((key, link) for key, several in linked.items() for link in filter(is_certain, several))
    for number, (key, link) in enumerate(links, start=1):
        database = f"terms.{link.source}" if link.source else "terms"
        code = ":".join(quote(part, errors="replace") for part in (database, link.id))
        yield f"N{number}\tReference {key} {code}\t{' '.join((link.name or '').split())}\n"
    for number, r in enumerate(document.relations or (), start=1):
        yield f"R{number}\t{one_word(r.label, 'relations')} Arg1:{keys[r.head]} Arg2:{keys[r.tail]}\t\n"
    for number, record in enumerate(records, start=1):
        label, roles = "_".join(record.label.split()), [one_word(field.role) for field in record.fields]
        types["events"].update(f"{label} {role}" for role in ("", *roles))
        arguments = (
            f" {role}:{keys[f.span]}" for role, f in zip(numbered(roles), record.fields, strict=True)
        )
        yield f"E{number}\t{label}:{trigger_keys[record.anchor, record.label]}{''.join(arguments)}\n"
    owners = [(f"T{at}", e.attributes) for at, e in entities]
    owners += [(f"R{at}", r.attributes) for at, r in enumerate(document.relations or (), start=1)]
    owners += [(f"E{at}", record.attributes) for at, record in enumerate(records, start=1)]
    given = ((key, *item) for key, attributes in owners for item in attributes.items())
    for number, (key, name, value) in enumerate(given, start=1):
        name = "_".join(name.split())
        spelled = value if isinstance(value, str) else json.dumps(value)
        word = "" if value is True else "_".join(spelled.split())
        types["attributes"].add(f"{name} {word}")
        if not isinstance(value, bool) and word != value:
            notices.add(
                "attribute-word", "Attributes whose value was written as one word", f"{name}: {word[:40]}"
            )
        yield f"A{number}\t{name} {key} {word}".rstrip() + "\n"
    for cluster in document.clusters or ():
        yield f"*\tEquiv {' '.join(keys[mention] for mention in cluster)}\n"


def _grouped(pairs: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Of "name value" pairs, each name with its values."""
    for name, group in groupby(sorted(pair.split(" ") for pair in pairs), itemgetter(0)):
        yield name, [value for _, value in group if value]
