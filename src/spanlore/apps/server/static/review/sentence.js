// One sentence as elements: its marks, each relation at both of its ends, and its records.

import { element } from "../dom.js";
import { chosenSpan, editor } from "./editor.js";
import { inTextOrder, placeOf, same } from "./doc.js";
import { drawLine } from "./form.js";
import { attributesOf, clickable } from "./marks.js";

const PARAGRAPH_BREAK = /\n\s*\n|[\f\u2029]/;
const LONGEST_QUOTE = 18; // characters

// Marks nest. Where two cross, the later one is drawn in two parts. `relations` have an end in this sentence.
// Only the open record's fields are marked, since fields overlap so often.
export function drawSentence(sentence, relations, clicked) {
  const { doc, current, record } = editor;
  const target = element("p", { className: `sentence ${sentence.state} ${sentence === current ? "current" : ""}`, dir: "auto" });
  const gap = doc.textOf({ start: doc.sentences[sentence.position - 1]?.end ?? sentence.start, end: sentence.start });
  target.classList.toggle("after-break", PARAGRAPH_BREAK.test(gap));
  target.dataset.start = sentence.start;
  const mentions = sentence.mentions.filter((mention) => !doc.entityAt(mention));
  const ofRecord = (record ? [...(record.label ? [] : [record]), ...record.fields] : []).filter((item) => doc.sentenceOf(item) === sentence);
  const items = [...sentence.records, ...ofRecord, ...sentence.entities, ...mentions];
  const waiting = items.map((item) => ({ item, start: placeOf(item).start, end: placeOf(item).end })).sort(inTextOrder).reverse();
  const picked = editor.picked ? chosenSpan() : { start: 0, end: 0 };
  const edges = [...new Set([sentence, picked, ...waiting].flatMap(({ start, end }) => [start, end]))]
    .filter((edge) => sentence.start <= edge && edge <= sentence.end)
    .sort((a, b) => a - b);

  const opened = [];
  const inside = () => opened.at(-1)?.mark ?? target;
  const open = (part) => {
    const mark = clickable("mark", part.item, record, clicked);
    inside().append(mark);
    opened.push({ ...part, mark });
  };
  edges.slice(1).forEach((end, at) => {
    const start = edges[at];
    while (waiting.at(-1)?.start === start) open(waiting.pop());
    const text = doc.textOf({ start, end });
    inside().append(picked.start <= start && end <= picked.end ? element("span", { className: "picked" }, text) : text);
    const paused = [];
    while (opened.some((part) => part.end === end)) {
      const part = opened.pop();
      const { item, mark } = part;
      if (part.end !== end) paused.unshift(part);
      else if (item.role || item.anchor) mark.dataset.caption = item.role ?? item.label ?? "";
      else {
        mark.after(...endsAt(item, relations, clicked));
        mark.dataset.caption = captionOf(item);
      }
    }
    paused.forEach(open);
  });
  target.append(...sentence.records.map((each) => drawLine(each, clicked)));
  return target;
}

function captionOf(item) {
  const mention = editor.doc.mentionAt(item);
  const link = item.links ? (item.links[0]?.id ?? "∅") : item.candidates && "?";
  return [item.label, link, ...attributesOf(item), mention && `#${editor.doc.clusterNumber(mention)}`].filter(Boolean).join(" ");
}

function endsAt(span, relations, clicked) {
  const quoted = (other) => {
    const characters = Array.from(editor.doc.textOf(other));
    return `\u2068${characters.slice(0, LONGEST_QUOTE).join("")}${characters.length > LONGEST_QUOTE ? "…" : ""}\u2069`;
  };
  return relations.filter((relation) => same(relation.head, span) || same(relation.tail, span)).map((relation) => {
    const label = [relation.label, ...attributesOf(relation)].join(", ");
    const end = Object.assign(clickable("button", relation, null, clicked), { dir: "ltr", tabIndex: -1 });
    end.ariaLabel = end.dataset.caption = same(relation.head, span) ? `${label} → ${quoted(relation.tail)}` : `← ${quoted(relation.head)}: ${label}`;
    return end;
  });
}
