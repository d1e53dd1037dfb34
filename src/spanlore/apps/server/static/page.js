// The review page: what is shown, what is chosen, and the commands on them.

import { draggedIn, drawText, element, isUnsure, same } from "./draw.js";
import * as edits from "./edits.js";

const $ = (id) => document.getElementById(id);
let overview = { states: [], labels: [], relation_labels: [] };
let item = null; // the document on show, with its number, state, version and words
let chosen = null; // an entity, a relation, or a pair that has no label yet
let picked = null; // words that are no entity yet: { anchor, focus }, as word numbers
let head = null; // the first argument of a relation in the making
let pending = Promise.resolve();
const hues = new Map();

async function ask(method, path, body) {
  const options = { method, headers: { "content-type": "application/json" }, body: body && JSON.stringify(body) };
  const response = await fetch(new URL(`review${path}`, location.origin + location.pathname), options).catch(() => {
    throw new Error("The service does not answer, so this was not saved. Start it again, and repeat the change.");
  });
  const reply = await response.json().catch(() => ({ detail: `The service failed (${response.status}).` }));
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

function say(message, fault = false) {
  $("status").textContent = message;
  $("status").classList.toggle("fault", fault);
}

// Commands run in turn, so that quick keys act on what the ones before them saved.
function inTurn(command) {
  pending = pending.then(command).catch((error) => say(error.message, true)).then(draw);
}

async function show(next, keep = null) {
  overview = await ask("GET", "");
  item = next;
  item.document.entities ??= [];
  item.document.entities.sort((a, b) => a.start - b.start || b.end - a.end);
  const alike = (own) => (keep.head ? own.head && same(own.head, keep.head) && same(own.tail, keep.tail) : !own.head && same(own, keep));
  chosen = (keep && annotations().find((own) => own.label === keep.label && alike(own))) ?? null;
  picked = head = null;
  history.replaceState(null, "", `#${item.number}`);
}

const visit = async (number, keep) => show(await ask("GET", `/documents/${number}`), keep);
const annotations = () => [...item.document.entities, ...(item.document.relations ?? [])];

// `change` edits the record and returns what to choose next. If saving fails, the page shows what is stored.
async function decide(change, state = "reviewed") {
  const [before, keep] = [structuredClone(item), change(item.document)];
  try {
    await show(await ask("PUT", `/documents/${item.number}`, { version: item.version, state, document: item.document }), keep);
  } catch (error) {
    [item, chosen] = [before, null];
    await visit(item.number).catch(() => {});
    throw error;
  }
  say("Saved.");
}

async function finish(change, state) {
  await decide(change, state);
  const open = overview.states.filter(([, own]) => own === "open").map(([number]) => number);
  if (open.length) await visit(open.find((number) => number > item.number) ?? open[0]);
  else say("Saved. Nothing is left to review.");
}

function pickedSpan() {
  const [first, last] = [picked.anchor, picked.focus].sort((a, b) => a - b);
  return { start: item.words[first][0], end: item.words[last][1] };
}

function wordsOf(span) {
  return [item.words.findIndex(([, end]) => end > span.start), item.words.findLastIndex(([start]) => start < span.end)];
}

function choose(target) {
  picked = null;
  if (head && !target.head && !same(head, target)) [chosen, head] = [{ head, tail: target }, null];
  else if (target.label) chosen = target;
  else pick(...wordsOf(target));
}

function pick(anchor, focus) {
  if (item.words[anchor] && item.words[focus]) [picked, chosen] = [{ anchor, focus }, null];
}

function moveWords(step, extend) {
  const from = picked?.focus ?? (chosen && !chosen.head ? wordsOf(chosen)[step > 0 ? 1 : 0] : -step);
  pick(extend && picked ? picked.anchor : from + step, from + step);
}

function step(by) {
  const all = head ? item.document.entities : annotations();
  const at = all.indexOf(chosen);
  [chosen, picked] = [all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length) ?? null, null];
}

// A queue may bring labels that neither the model nor any review has.
function labelsOnOffer() {
  const [known, own] = chosen?.head ? [overview.relation_labels, item.document.relations] : [overview.labels, item.document.entities];
  return [...new Set([...known, ...(own ?? []).map((annotation) => annotation.label)])];
}

async function label(name) {
  if (!name) return;
  if (picked) await decide((record) => edits.addEntity(record, pickedSpan(), name));
  else if (chosen?.label) await decide(() => edits.relabel(chosen, name));
  else if (chosen) await decide((record) => edits.addRelation(record, chosen, name));
}

async function resize(startBy, endBy) {
  if (!chosen || chosen.head) return;
  const [first, last] = wordsOf(chosen).map((word, side) => word + (side ? endBy : startBy));
  if (first > last || !item.words[first] || !item.words[last]) return;
  await decide((record) => edits.resize(record, chosen, { start: item.words[first][0], end: item.words[last][1] }));
}

async function turn(by) {
  const neighbour = overview.states[overview.states.findIndex(([number]) => number === item.number) + by];
  if (neighbour) await visit(neighbour[0]);
}

// Not in turn: reviewing goes on while the model learns.
async function teach() {
  $("teach").disabled = true;
  say("Teaching…");
  try {
    const { f1, folder } = await ask("POST", "/teach");
    const scores = f1.corrections;
    const percent = (side) => Math.round(100 * (side.entities ?? 0));
    inTurn(async () => {
      if (item) await visit(item.number);
      say(`Taught. F1 on your corrections went from ${percent(scores.before)} to ${percent(scores.after)}. The new model is in ${folder}.`);
    });
  } catch (error) {
    say(error.message, true);
  }
  $("teach").disabled = false;
}

const COMMANDS = {
  "previous": ["p", () => turn(-1)],
  "next": ["n", () => turn(1)],
  "skip": ["s", () => finish(() => null, "skipped")],
  "accept-all": ["A", () => finish(() => void annotations().forEach(edits.accept))],
  "accept": ["a", () => chosen?.label && decide(() => edits.accept(chosen))],
  "delete": ["Backspace", () => chosen?.label && decide((record) => edits.remove(record, chosen))],
  "reverse": ["x", () => chosen?.label && chosen.head && decide(() => edits.reverse(chosen))],
  "relate": ["r", () => chosen && !chosen.head && (head ? choose(chosen) : (head = chosen))],
  "start-earlier": ["[", () => resize(-1, 0)],
  "start-later": ["]", () => resize(1, 0)],
  "end-earlier": [",", () => resize(0, -1)],
  "end-later": [".", () => resize(0, 1)],
  "undo": ["u", async () => { await show(await ask("POST", "/undo")); say("Undone."); }],
  "teach": ["t", () => void ($("teach").disabled || teach())],
};
const KEYS = {
  ...Object.fromEntries(Object.values(COMMANDS)),
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => label(labelsOnOffer()[digit - 1])])),
  Delete: COMMANDS.delete[1],
  Escape: () => (chosen = picked = head = null),
  ArrowLeft: (event) => moveWords(getComputedStyle($("text")).direction === "rtl" ? 1 : -1, event.shiftKey),
  ArrowRight: (event) => moveWords(getComputedStyle($("text")).direction === "rtl" ? -1 : 1, event.shiftKey),
  j: () => step(1),
  k: () => step(-1),
};

function hueOf(name) {
  if (!hues.has(name)) hues.set(name, (215 + hues.size * 137) % 360);
  return hues.get(name);
}

function draw() {
  const count = (state) => overview.states.filter(([, own]) => own === state).length;
  $("progress").textContent = `${count("reviewed")} reviewed, ${count("open")} open`;
  $("teach").title = overview.obstacle ?? "Refit the model to everything that is reviewed";
  $("work").hidden = !item;
  if (!item) return;
  overview.labels.forEach(hueOf);
  const record = item.document;
  const characters = Array.from(record.text);
  const phrase = (span) => element("bdi", {}, characters.slice(span.start, span.end).join(""));
  const clicked = (target) => inTurn(() => choose(target));

  $("place").textContent = `Document ${item.number} of ${overview.states.length}, ${item.state}`;
  drawText($("text"), record, { hueOf, chosen, picked: picked && pickedSpan(), choose: clicked });
  $("text").querySelector(".chosen, .picked")?.scrollIntoView({ block: "nearest" });
  $("relations").replaceChildren(...(record.relations ?? []).map((relation) => {
    const className = `link ${isUnsure(relation) ? "unsure" : ""} ${relation === chosen ? "chosen" : ""}`;
    const properties = { className, hue: hueOf(relation.label), onclick: () => clicked(relation) };
    return element("button", properties, phrase(relation.head), element("b", {}, `${relation.label} →`), phrase(relation.tail));
  }));
  $("clusters").replaceChildren(...(record.clusters ?? []).map((cluster, at) => {
    return element("div", { className: "link" }, `#${at + 1}`, ...cluster.flatMap((span) => ["=", phrase(span)]).slice(1));
  }));
  drawChoice(phrase);
}

function drawChoice(phrase) {
  const span = picked ? pickedSpan() : chosen;
  const [isEntity, isRelation] = [Boolean(chosen && !chosen.head), Boolean(chosen?.head && chosen.label)];
  const title = !span ? ["Nothing is chosen"] : span.head ? [phrase(span.head), " → ", phrase(span.tail)] : [phrase(span)];
  const standing = chosen?.score == null ? "decided" : `score ${chosen.score.toFixed(2)}${isUnsure(chosen) ? ", unsure" : ""}`;
  const link = chosen?.links?.[0];
  const term = link ? `; ${[link.id, link.name].filter(Boolean).join(" ")}` : chosen?.links ? "; in no list" : "";
  $("chosen").replaceChildren(...title);
  $("about").textContent = head ? "Click the other entity, or step to it and press R again."
    : chosen?.label ? `${chosen.label}, ${standing}${term}${chosen.sources ? `; drafted by ${chosen.sources.join(", ")}` : ""}` : span ? "Pick a label." : "Click an entity, or drag over words.";
  $("labels").replaceChildren(...labelsOnOffer().map((name, at) => {
    const properties = { hue: hueOf(name), onclick: () => inTurn(() => label(name)) };
    return element("button", properties, element("bdi", {}, name), " ", element("kbd", {}, at < 9 ? `${at + 1}` : ""));
  }));
  $("labels").hidden = $("naming").hidden = !span;
  $("accept").hidden = $("delete").hidden = !isEntity && !isRelation;
  $("relate").hidden = $("resizing").hidden = !isEntity;
  $("reverse").hidden = !isRelation;
  $("evidence").replaceChildren(...(chosen?.evidence ?? []).map(({ source, text }) => {
    return element("blockquote", {}, element("small", {}, `Looked up in ${source}`), element("div", { dir: "auto" }, text));
  }));
}

for (const [id, [, command]] of Object.entries(COMMANDS)) $(id).onclick = () => inTurn(command);
document.onkeydown = (event) => {
  if (event.target.matches("input, textarea")) {
    if (event.key === "Escape") $("text").focus();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
  } else if (item && !event.metaKey && !(event.ctrlKey && !event.altKey) && (event.key === "l" || KEYS[event.key])) {
    event.preventDefault();
    if (event.key === "l") $("new-label").focus();
    else inTurn(() => KEYS[event.key](event));
  }
};
document.onmouseup = () => {
  const dragged = item && draggedIn($("text"));
  if (!dragged) return;
  const [first, last] = wordsOf(dragged);
  getSelection().removeAllRanges();
  if (first <= last) inTurn(() => pick(first, last));
};
$("naming").onsubmit = (event) => {
  event.preventDefault();
  const name = $("new-label").value.trim().replace(/\s+/g, " ");
  $("naming").reset();
  $("text").focus();
  inTurn(() => label(name));
};
$("paste").onsubmit = (event) => {
  event.preventDefault();
  inTurn(async () => {
    say("Reading…");
    await show(await ask("POST", "/documents", { text: $("pasted").value }));
    $("paste").reset();
    say("");
    draw();
    $("text").focus();
  });
};

inTurn(async () => {
  overview = await ask("GET", "");
  const { states } = overview;
  const first = states.find(([number]) => `#${number}` === location.hash) ?? states.find(([, state]) => state === "open") ?? states.at(-1);
  if (first) await visit(first[0]);
});
