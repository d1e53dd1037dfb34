// The text on show. Only sentences that have changed are drawn again, so that a long document stays quick.

import { $, element } from "../dom.js";
import { chosenSpan, editor, visible } from "./editor.js";
import { drawSentence } from "./sentence.js";

const GROUP_SIZE = 25; // sentences that the browser lays out together
let drawn = new Map(); // sentence to element
let shown = "";
let highlighted = [];

export function drawText(clicked) {
  const { doc, mode, current, chosen, pending, record } = editor;
  const span = chosenSpan();
  const lit = [current, chosen, chosen?.tail, pending?.span, span, span && { start: span.end - 1 }, record, ...(record?.fields ?? [])].filter(Boolean).map(doc.sentenceOf);
  const view = mode === "whole" ? mode : current.position;
  const anew = !drawn.has(current) || view !== shown;
  const wanted = anew ? visible() : [...new Set([...doc.outdated, ...highlighted, ...lit])].filter((sentence) => drawn.has(sentence));
  const ending = relationsEndingIn(wanted);
  const elements = wanted.map((sentence) => drawSentence(sentence, ending.get(sentence), clicked));
  if (anew) {
    const groups = Array.from({ length: Math.ceil(elements.length / GROUP_SIZE) }, (_, at) => elements.slice(at * GROUP_SIZE, (at + 1) * GROUP_SIZE));
    $("text").replaceChildren(...groups.map((group) => element("div", { className: "group" }, ...group)));
    $("text").className = mode;
    drawn = new Map();
  }
  wanted.forEach((sentence, at) => {
    drawn.get(sentence)?.replaceWith(elements[at]);
    drawn.set(sentence, elements[at]);
  });
  doc.outdated.clear();
  [shown, highlighted] = [view, lit];
}

export function reveal() {
  const marked = drawn.get(editor.doc.sentenceOf(chosenSpan() ?? editor.chosen ?? editor.current))?.querySelector(".chosen, .picked");
  const target = marked ?? drawn.get(editor.current);
  target.scrollIntoView({ block: target.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

export const isRightToLeft = () => getComputedStyle(drawn.get(editor.current)).direction === "rtl";

// The code points that the mouse has dragged over, or the point that it clicked, if they lie in the text.
export function dragged() {
  const selection = getSelection();
  if (!selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  const [start, end] = [offsetAt(range.startContainer, range.startOffset), offsetAt(range.endContainer, range.endOffset)];
  return start === null || end === null ? null : { start, end };
}

function offsetAt(node, offset) {
  const sentence = (node instanceof Element ? node : node.parentElement)?.closest(".sentence");
  if (!sentence) return null;
  const lead = new Range();
  lead.setStart(sentence, 0);
  lead.setEnd(node, offset);
  return Number(sentence.dataset.start) + Array.from(lead.toString()).length;
}

function relationsEndingIn(sentences) {
  const { doc } = editor;
  const ending = new Map(sentences.map((sentence) => [sentence, []]));
  for (const from of doc.sentences) {
    for (const relation of from.relations) {
      const to = from.start <= relation.tail.start && relation.tail.start < from.end ? from : doc.sentenceOf(relation.tail);
      if (!(ending.has(from) || ending.has(to)) || !doc.isWhole(relation)) continue;
      for (const sentence of new Set([from, to])) ending.get(sentence)?.push(relation);
    }
  }
  return ending;
}
