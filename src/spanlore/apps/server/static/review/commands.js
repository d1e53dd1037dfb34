// What keys and buttons do. One that returns a promise keeps the screen busy until it is done.

import { ask } from "../dialog.js";
import { $, counted, showStatus } from "../dom.js";
import { flushed } from "../outbox.js";
import { request } from "../service.js";
import { attributed, cancel, choose, chosenSpan, close, editor, isEntity, isRelation, moveSentences, moveWords, step, stepRecords } from "./editor.js";
import * as edits from "./edits.js";
import { everywhere } from "./everywhere.js";
import { placeOf, same } from "./doc.js";
import * as recordEdits from "./record-edits.js";
import { isRightToLeft } from "./text.js";
import { next, goToNextOpen, previous, reload, revisit } from "./navigation.js";

export function edit(change, ...values) {
  const result = change(editor.doc, ...values);
  editor.doc.commit();
  showStatus("");
  if (typeof result === "object") choose(result);
  return result;
}

export function label(name) {
  if (editor.record) return editor.record.label && !editor.relabelling ? pickRole(name) : labelRecord(name);
  if (editor.chosen?.head) return void edit(edits.labelRelation, editor.chosen, name);
  if (!chosenSpan()) return;
  const link = editor.doc.entityAt(chosenSpan())?.links?.[0];
  if (!edit(edits.labelSpan, chosenSpan(), name).links && link) showStatus(`The id ${link.id} went with the old label. Press I to find another.`);
}

function beginRecord() {
  if (!chosenSpan()) return;
  edits.requireOneSentence(editor.doc, chosenSpan());
  choose({ anchor: chosenSpan(), fields: [] });
}

function labelRecord(name) {
  edit(recordEdits.labelRecord, editor.record, name);
  editor.relabelling = false;
}

// Words that are not yet the record's take the role at once. Otherwise it waits for its words.
function pickRole(name) {
  const { chosen, role } = editor;
  editor.role = name;
  if (role === name || !(chosen?.anchor || chosen?.role)) fill();
}

// Gives the role that waits to the chosen words.
export function fill() {
  if (!editor.role || !chosenSpan()) return;
  edit(recordEdits.fill, editor.record, editor.role, chosenSpan());
  editor.role = null;
}

function exchange() {
  if (!editor.role || !editor.chosen?.role) return;
  edit(recordEdits.changeRole, editor.chosen, editor.role);
  editor.role = null;
}

function accept() {
  const { chosen } = editor;
  if (chosen?.role) edit(recordEdits.acceptField, chosen);
  else if (chosen?.label) edit(chosen.anchor ? recordEdits.acceptWhole : edits.accept, chosen);
}

// The first call begins a relation or a link of coreference, and the second gives its other end.
export function connect(action) {
  const [span, { pending, doc }] = [chosenSpan(), editor];
  if (!span || editor.record || (pending && same(pending.span, span))) return;
  if (action === "relate" && !doc.isAnchor(span)) throw new Error("Give these words a label first, or press C to say what they stand for.");
  editor.pending = pending?.action === action ? null : { action, span };
  if (editor.pending) return;
  if (action === "same") edit(edits.join, pending.span, span);
  else choose({ head: pending.span, tail: span });
}

// Nothing is chosen afterwards, so that a second press deletes nothing more.
function removeFromRecords(item) {
  if (item.role || item.label) edit(recordEdits.remove, item);
  if (item.anchor) close();
  else choose(null);
}

function remove(item) {
  if (item.anchor || item.role) return removeFromRecords(item);
  const along = edit(edits.remove, item);
  choose(item === editor.chosen ? null : editor.chosen);
  if (along) showStatus(`Deleted, with its ${counted(along, "relation")}.`);
}

function resize(startBy, endBy) {
  const { doc, chosen } = editor;
  if (!chosen || chosen.head || (chosen.anchor && !chosen.label)) return;
  const { resize } = chosen.anchor || chosen.role ? recordEdits : edits;
  const [first, last] = doc.wordsOf(placeOf(chosen)).map((word, side) => word + (side ? endBy : startBy));
  if (first <= last && doc.words[first] && doc.words[last]) edit(resize, chosen, doc.spanOf(first, last));
}

// A mark that is taken off is false, and not missing, or the cues would put it back.
function toggle(name) {
  const item = attributed();
  if (item) edit(edits.setAttribute, item, name, !item.attributes?.[name]);
}

function check() {
  const { doc, current, mode } = editor;
  edit(edits.setState, [current], "checked");
  if (editor.record) close();
  const following = mode === "whole" && doc.sentences.find((sentence) => sentence.position > current.position && sentence.state === "open");
  if (following) return moveSentences(following.position - current.position);
  if (mode !== "whole" || !doc.sentences.some((sentence) => sentence.state === "open")) return goToNextOpen();
  showStatus("This is the end, and there are open sentences above.");
}

async function checkAll() {
  const unchecked = editor.doc.sentences.filter((sentence) => sentence.state !== "checked");
  const unseen = $("text").offsetHeight > innerHeight && unchecked.length > 1;
  const question = `Have you read all ${unchecked.length} unchecked sentences? They become gold as they stand.`;
  if (editor.mode !== "whole" || (unseen && !(await ask(question, ["Check all"])))) return;
  edit(edits.setState, unchecked, "checked");
  return goToNextOpen();
}

// What is checked stays so.
function skip() {
  const sentences = editor.mode === "whole" ? editor.doc.sentences : [editor.current];
  edit(edits.setState, sentences.filter((sentence) => sentence.state === "open"), "skipped");
  return goToNextOpen();
}

async function undoOrRedo(way) {
  await flushed();
  const { place, changed, left, model_message } = await request("POST", `/steps/${way}`);
  await (place ? revisit(...place) : reload());
  const done = changed ? `${way === "undo" ? "Undone" : "Redone"}${place ? "" : ` in ${counted(changed, "sentence")}`}. ` : "";
  const kept = left ? `Left as it is, since someone has changed it: ${counted(left, "sentence")}.` : "";
  showStatus(`${done}${kept}`.trim() + model_message, left > 0);
}

function focusOn(id, text = "") {
  $(id).value = $(id).offsetParent ? text : "";
  $(id).focus();
}

// By the id of a button: its key, and what it does.
export const BUTTONS = {
  "check": ["Enter", check],
  "check-all": ["Shift+A", checkAll],
  "reopen": [null, () => edit(edits.setState, [editor.current], "open")],
  "skip": ["S", skip],
  "previous": ["P", previous],
  "next": ["N", next],
  "undo": ["U", () => undoOrRedo("undo")],
  "redo": ["Y", () => undoOrRedo("redo")],
  "teach": ["T", () => flushed().then(() => request("POST", "/teach"))],
  "accept": ["A", accept],
  "delete": ["Backspace", () => (isRelation(editor.chosen) || (editor.chosen && !editor.chosen.head)) && remove(editor.chosen)],
  "everywhere": ["E", () => isEntity(editor.chosen) && everywhere()],
  "relate": ["R", () => connect("relate")],
  "reverse": ["X", () => (isRelation(editor.chosen) ? edit(edits.reverse, editor.chosen) : exchange())],
  "same": ["C", () => connect("same")],
  "detach": [null, () => remove(editor.doc.mentionAt(editor.chosen))],
  "new-record": ["Shift+R", beginRecord],
  "relabel": ["Shift+L", () => editor.record?.label && Object.assign(editor, { relabelling: true, role: null })],
  "anchor": [null, () => choose(editor.record)],
  "move-anchor": ["Shift+M", () => editor.record?.label && chosenSpan() && edit(recordEdits.moveAnchor, editor.record, chosenSpan())],
  "exchange": [null, exchange],
  "close": [null, close],
  "start-earlier": ["[", () => resize(-1, 0)],
  "start-later": ["]", () => resize(1, 0)],
  "end-earlier": [",", () => resize(0, -1)],
  "end-later": [".", () => resize(0, 1)],
  "negated": ["-", () => toggle("negated")],
  "uncertain": ["?", () => toggle("uncertain")],
};

// Those that only move, and so may repeat while a key is held.
export const MOVES = {
  J: () => step(1),
  K: () => step(-1),
  "Shift+J": () => stepRecords(1),
  "Shift+K": () => stepRecords(-1),
  ArrowLeft: (event) => moveWords(isRightToLeft() ? 1 : -1, event.shiftKey),
  ArrowRight: (event) => moveWords(isRightToLeft() ? -1 : 1, event.shiftKey),
  ArrowUp: () => moveSentences(-1),
  ArrowDown: () => moveSentences(1),
  Escape: cancel,
  L: () => focusOn("label-name"),
  "=": () => focusOn("attribute"),
  I: () => isEntity(editor.chosen) && focusOn("term", editor.doc.textOf(editor.chosen)),
};
