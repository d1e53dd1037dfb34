// What the reviewer has before them, and how they move about in it.

import { bare, inTextOrder, same } from "./sheet.js";

export const desk = {
  sheet: null,
  mode: "sentences", // or "whole"
  current: null, // the sentence that Check and Skip are about
  chosen: null, // an entity, a mention, a relation, or a pair that has no label yet
  picked: null, // words, as the numbers { anchor, focus }
  begun: null, // { action: "relate" or "same", span }, while it waits for its other end
};
const CONTEXT = 2; // sentences on either side

export const isEntity = (item) => Boolean(item?.label && !item.head);
export const isRelation = (item) => Boolean(item?.label && item.head);

export function visible() {
  const { sheet, current, mode } = desk;
  return mode === "whole" ? sheet.sentences : sheet.sentences.slice(Math.max(0, current.position - CONTEXT), current.position + CONTEXT + 1);
}

// Of the picked words, or of the chosen entity or mention.
export function chosenSpan() {
  if (desk.picked) return desk.sheet.spanOf(...Object.values(desk.picked).sort((a, b) => a - b));
  return desk.chosen && !desk.chosen.head ? bare(desk.chosen) : null;
}

export function choose(item) {
  Object.assign(desk, { chosen: item ?? null, picked: null });
  if (item) follow(item);
}

export function pick(anchor, focus) {
  const { words } = desk.sheet;
  if (!words[anchor] || !words[focus] || !visible().includes(desk.sheet.sentenceOf({ start: words[focus][0] }))) return;
  Object.assign(desk, { chosen: null, picked: { anchor, focus } });
  follow(chosenSpan());
}

export function moveWords(by, extend) {
  const { sheet, picked, current } = desk;
  const span = chosenSpan();
  const to = picked ? picked.focus + by : span ? sheet.wordsOf(span)[by > 0 ? 1 : 0] + by : sheet.wordsOf(current)[by > 0 ? 0 : 1];
  pick(extend && picked ? picked.anchor : to, to);
}

export function moveSentences(by) {
  desk.current = desk.sheet.sentences[desk.current.position + by] ?? desk.current;
  choose(null);
}

// With nothing chosen, it goes on from the picked words or the current sentence.
export function step(by) {
  const place = (item) => item.head ?? item;
  const all = visible().flatMap(({ entities, mentions, relations }) => {
    const marks = [...entities, ...mentions.filter((own) => !entities.some((entity) => same(entity, own)))];
    return [...marks, ...(desk.begun ? [] : relations.filter(desk.sheet.isWhole))].sort((a, b) => inTextOrder(place(a), place(b)));
  });
  const at = all.indexOf(desk.chosen);
  const from = (chosenSpan() ?? desk.current).start;
  const nearest = by > 0 ? all.find((own) => place(own).start >= from) : all.findLast((own) => place(own).start < from);
  choose(at >= 0 ? all[at + by] ?? desk.chosen : nearest ?? all.at(by > 0 ? -1 : 0));
}

function follow(item) {
  if (desk.mode === "whole") desk.current = desk.sheet.sentenceOf(item);
}
