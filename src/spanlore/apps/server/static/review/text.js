// The text on show. Only sentences that have changed are drawn again, so that a long document stays quick.

import { $, element } from "../dom.js";
import { chosenSpan, desk, visible } from "./desk.js";
import { drawSentence } from "./sentence.js";

const A_GROUP = 25; // sentences that the browser lays out together
let drawn = new Map(); // sentence to element
let shown = "";
let highlighted = [];

export function drawText(clicked) {
  const { sheet, mode, current, chosen, begun } = desk;
  const span = chosenSpan();
  const lit = [current, chosen, chosen?.tail, begun?.span, span, span && { start: span.end - 1 }].filter(Boolean).map(sheet.sentenceOf);
  const view = mode === "whole" ? mode : current.position;
  const anew = !drawn.has(current) || view !== shown;
  const wanted = anew ? visible() : [...new Set([...sheet.outdated, ...highlighted, ...lit])].filter((own) => drawn.has(own));
  const ending = relationsEndingIn(wanted);
  const elements = wanted.map((sentence) => drawSentence(sentence, ending.get(sentence), clicked));
  if (anew) {
    const groups = Array.from({ length: Math.ceil(elements.length / A_GROUP) }, (_, at) => elements.slice(at * A_GROUP, (at + 1) * A_GROUP));
    $("text").replaceChildren(...groups.map((own) => element("div", { className: "group" }, ...own)));
    $("text").className = mode;
    drawn = new Map();
  }
  wanted.forEach((sentence, at) => {
    drawn.get(sentence)?.replaceWith(elements[at]);
    drawn.set(sentence, elements[at]);
  });
  sheet.outdated.clear();
  [shown, highlighted] = [view, lit];
}

export function reveal() {
  const marked = drawn.get(desk.sheet.sentenceOf(chosenSpan() ?? desk.chosen ?? desk.current))?.querySelector(".chosen, .picked");
  const target = marked ?? drawn.get(desk.current);
  target.scrollIntoView({ block: target.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

export const isRightToLeft = () => getComputedStyle(drawn.get(desk.current)).direction === "rtl";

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
  const { sheet } = desk;
  const ending = new Map(sentences.map((own) => [own, []]));
  for (const from of sheet.sentences) {
    for (const relation of from.relations) {
      const to = from.start <= relation.tail.start && relation.tail.start < from.end ? from : sheet.sentenceOf(relation.tail);
      if (!(ending.has(from) || ending.has(to)) || !sheet.isWhole(relation)) continue;
      for (const own of new Set([from, to])) ending.get(own)?.push(relation);
    }
  }
  return ending;
}
