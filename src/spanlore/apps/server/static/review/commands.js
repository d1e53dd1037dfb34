// What keys and buttons do. One that returns a promise keeps the screen busy until it is done.

import { $, counted, say } from "../dom.js";
import { flushed } from "../outbox.js";
import { ask } from "../service.js";
import { choose, chosenSpan, desk, isEntity, isRelation, moveSentences, moveWords, step } from "./desk.js";
import * as edits from "./edits.js";
import { same } from "./sheet.js";
import { isRightToLeft } from "./text.js";
import { next, onward, previous, reload, visit } from "./travel.js";

export function edit(change, ...values) {
  const result = change(desk.sheet, ...values);
  desk.sheet.commit();
  say("");
  if (typeof result === "object") choose(result);
  return result;
}

export function label(name) {
  if (desk.chosen?.head) edit(edits.labelRelation, desk.chosen, name);
  else if (chosenSpan()) edit(edits.labelSpan, chosenSpan(), name);
}

// The first call begins a relation or a link of coreference, and the second gives its other end.
export function connect(action) {
  const [span, { begun, sheet }] = [chosenSpan(), desk];
  if (!span || (begun && same(begun.span, span))) return;
  if (action === "relate" && !sheet.isAnchor(span)) throw new Error("Give these words a label first, or press C to say what they stand for.");
  desk.begun = begun?.action === action ? null : { action, span };
  if (desk.begun) return;
  if (action === "same") edit(edits.join, begun.span, span);
  else choose({ head: begun.span, tail: span });
}

function remove(item) {
  const along = edit(edits.remove, item);
  choose(item === desk.chosen ? null : desk.chosen);
  if (along) say(`Deleted, with its ${counted(along, "relation")}.`);
}

function resize(startBy, endBy) {
  const { sheet, chosen } = desk;
  if (!chosen || chosen.head) return;
  const [first, last] = sheet.wordsOf(chosen).map((word, side) => word + (side ? endBy : startBy));
  if (first <= last && sheet.words[first] && sheet.words[last]) edit(edits.resize, chosen, sheet.spanOf(first, last));
}

function toggle(name) {
  if (desk.chosen?.label) edit(edits.setAttribute, desk.chosen, name, desk.chosen.attributes?.[name] ? undefined : true);
}

function check() {
  const { sheet, current, mode } = desk;
  edit(edits.setState, [current], "checked");
  const following = mode === "whole" && sheet.sentences.find((own) => own.position > current.position && own.state === "open");
  if (following) return moveSentences(following.position - current.position);
  if (mode !== "whole" || !sheet.sentences.some((own) => own.state === "open")) return onward();
  say("This is the end, and there are open sentences above.");
}

function checkAll() {
  const unchecked = desk.sheet.sentences.filter((own) => own.state !== "checked");
  const unseen = $("text").offsetHeight > innerHeight && unchecked.length > 1;
  if (desk.mode !== "whole" || (unseen && !confirm(`Have you read all ${unchecked.length} unchecked sentences? They become gold as they stand.`))) return;
  edit(edits.setState, unchecked, "checked");
  return onward();
}

// What is checked stays so.
function skip() {
  const sentences = desk.mode === "whole" ? desk.sheet.sentences : [desk.current];
  edit(edits.setState, sentences.filter((own) => own.state === "open"), "skipped");
  return onward();
}

async function everywhere() {
  const { sheet, chosen } = desk;
  await flushed();
  const entity = { ...chosen, links: chosen.links?.slice(0, 1) };
  const { changed, disagreeing } = await ask("POST", "/everywhere", { body: { name: sheet.textOf(chosen), entity } });
  await reload();
  choose(desk.sheet.entityAt(chosen));
  say(`Labelled in ${counted(changed, "sentence")}.${disagreeing ? ` Left as they were checked: ${disagreeing} that disagree.` : ""}`);
}

async function takeBack(way) {
  await flushed();
  const { document, position, left, of_the_model } = await ask("POST", `/steps/${way}`);
  await visit(document, position);
  const done = left ? `Left as it is, since someone has changed it: ${counted(left, "sentence")}.` : way === "undo" ? "Undone." : "Redone.";
  say(done + of_the_model, left > 0);
}

function focusOn(id, text = "") {
  $(id).value = $(id).offsetParent ? text : "";
  $(id).focus();
}

// By the id of a button: its key, and what it does.
export const BUTTONS = {
  "check": ["Enter", check],
  "check-all": ["A", checkAll],
  "reopen": [null, () => edit(edits.setState, [desk.current], "open")],
  "skip": ["s", skip],
  "previous": ["p", previous],
  "next": ["n", next],
  "undo": ["u", () => takeBack("undo")],
  "redo": ["y", () => takeBack("redo")],
  "teach": ["t", () => flushed().then(() => ask("POST", "/teach"))],
  "accept": ["a", () => desk.chosen?.label && edit(edits.accept, desk.chosen)],
  "delete": ["Backspace", () => (isRelation(desk.chosen) || (desk.chosen && !desk.chosen.head)) && remove(desk.chosen)],
  "everywhere": ["e", () => isEntity(desk.chosen) && everywhere()],
  "relate": ["r", () => connect("relate")],
  "reverse": ["x", () => isRelation(desk.chosen) && edit(edits.reverse, desk.chosen)],
  "same": ["c", () => connect("same")],
  "detach": [null, () => remove(desk.sheet.mentionAt(desk.chosen))],
  "start-earlier": ["[", () => resize(-1, 0)],
  "start-later": ["]", () => resize(1, 0)],
  "end-earlier": [",", () => resize(0, -1)],
  "end-later": [".", () => resize(0, 1)],
  "negated": ["-", () => toggle("negated")],
  "uncertain": ["?", () => toggle("uncertain")],
};

// Those that only move, and so may repeat while a key is held.
export const MOVES = {
  j: () => step(1),
  k: () => step(-1),
  ArrowLeft: (event) => moveWords(isRightToLeft() ? 1 : -1, event.shiftKey),
  ArrowRight: (event) => moveWords(isRightToLeft() ? -1 : 1, event.shiftKey),
  ArrowUp: () => moveSentences(-1),
  ArrowDown: () => moveSentences(1),
  Escape: () => choose((desk.begun = null)),
  l: () => focusOn("label-name"),
  i: () => isEntity(desk.chosen) && focusOn("term", desk.sheet.textOf(desk.chosen)),
};
