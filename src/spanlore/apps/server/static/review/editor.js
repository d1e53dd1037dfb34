// What the reviewer has before them, and how they move about in it.

import { bare, inTextOrder, placeOf, same } from "./doc.js";

export const editor = {
  doc: null,
  mode: "sentences", // or "whole"
  current: null, // the sentence that Check and Skip are about
  chosen: null, // an entity, a mention, a relation, a record or a field; a pair or a record may have no label yet
  picked: null, // words, as the numbers { anchor, focus }
  pending: null, // { action: "relate" or "same", span }, while it waits for its other end
  record: null, // the one whose form is open
  role: null, // of that record, while it waits for its words
  relabelling: false, // whether that record waits for another label
};
const CONTEXT = 2; // sentences on either side

export const isEntity = (item) => Boolean(item?.label && !item.head && !item.anchor);
export const isRelation = (item) => Boolean(item?.label && item.head);
// What `-`, `?` and other attributes are set on.
export const attributed = () => (editor.chosen?.label ? editor.chosen : editor.record?.label ? editor.record : null);

export function visible() {
  const { doc, current, mode } = editor;
  return mode === "whole" ? doc.sentences : doc.sentences.slice(Math.max(0, current.position - CONTEXT), current.position + CONTEXT + 1);
}

// Of the picked words, or of the chosen entity, mention, field or record's anchor.
export function chosenSpan() {
  if (editor.picked) return editor.doc.spanOf(...Object.values(editor.picked).sort((a, b) => a - b));
  return editor.chosen && !editor.chosen.head ? bare(placeOf(editor.chosen)) : null;
}

export function choose(item) {
  Object.assign(editor, { chosen: item ?? null, picked: null });
  if (item?.head || (editor.record && !editor.record.label)) open(null);
  if (item?.anchor || item?.role) open(item.anchor ? item : editor.doc.recordOf(item));
  if (item) follow(item);
}

export function open(record) {
  if (record !== editor.record) Object.assign(editor, { record, role: null, relabelling: false, pending: null });
}

export function close() {
  open(null);
  choose(null);
}

// One thing at a time: what waits, and then the open record.
export function cancel() {
  const isWaiting = editor.role || editor.relabelling;
  Object.assign(editor, { pending: null, role: null, relabelling: false });
  if (!isWaiting) close();
}

export function pick(anchor, focus) {
  const { words } = editor.doc;
  if (!words[anchor] || !words[focus] || !visible().includes(editor.doc.sentenceOf({ start: words[focus][0] }))) return;
  choose(null);
  editor.picked = { anchor, focus };
  follow(chosenSpan());
}

export function moveWords(by, extend) {
  const { doc, picked, current } = editor;
  const span = chosenSpan();
  const to = picked ? picked.focus + by : span ? doc.wordsOf(span)[by > 0 ? 1 : 0] + by : doc.wordsOf(current)[by > 0 ? 0 : 1];
  pick(extend && picked ? picked.anchor : to, to);
}

export function moveSentences(by) {
  editor.current = editor.doc.sentences[editor.current.position + by] ?? editor.current;
  choose(null);
}

// An open record's anchor and fields take the place of the relations.
export function step(by) {
  const { doc, pending, record, chosen } = editor;
  const marks = visible().flatMap(({ entities, mentions, relations }) => [
    ...entities,
    ...mentions.filter((mention) => !entities.some((entity) => same(entity, mention))),
    ...(pending || record ? [] : relations.filter(doc.isWhole)),
  ]);
  stepAmong([...(record?.label ? [record, ...record.fields] : []), ...marks], chosen, by);
}

export const stepRecords = (by) => stepAmong(visible().flatMap(({ records }) => records), editor.record, by);

// If `item` is not among them, it goes on from the chosen words or the current sentence.
function stepAmong(all, item, by) {
  const at = all.sort((a, b) => inTextOrder(placeOf(a), placeOf(b))).indexOf(item);
  const from = (chosenSpan() ?? editor.current).start;
  const nearest = by > 0 ? all.find((other) => placeOf(other).start >= from) : all.findLast((other) => placeOf(other).start < from);
  choose(at >= 0 ? all[at + by] ?? item : nearest ?? all.at(by > 0 ? -1 : 0));
}

function follow(item) {
  const sentence = editor.doc.sentenceOf(item);
  if (editor.mode === "whole" || !visible().includes(sentence)) editor.current = sentence;
}
