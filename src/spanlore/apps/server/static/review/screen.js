// The review screen: it passes keys and clicks to the commands, and draws after each.

import { $, showingErrors, showStatus } from "../dom.js";
import { labelsOf } from "../labels.js";
import { settled } from "../outbox.js";
import { request, events, overview } from "../service.js";
import { BUTTONS, MOVES, connect, edit, fill, label } from "./commands.js";
import { completing } from "./completion.js";
import { attributed, choose, editor, pick } from "./editor.js";
import * as edits from "./edits.js";
import { drawPanel, isFilling, kindToLabel } from "./panel.js";
import { dragged, drawText, reveal } from "./text.js";
import { goToNextOpen, reload, visit } from "./navigation.js";

// Text that has just come on show cannot be checked or skipped: a double click must not decide what nobody saw.
const UNSEEN_FOR = 400; // milliseconds
const DECIDING = ["check", "check-all", "skip"];
const MOST_OPTIONS = 8;
let busy = null, unseen = null, onShow = null, refusal = null;

export async function enter(mode, number, position) {
  await busy;
  $("work").hidden = true; // it still holds the last document
  editor.mode = $("mode").value = localStorage.mode = (mode ?? localStorage.mode) === "whole" ? "whole" : "sentences";
  await run(() => (number ? visit(number, position) : editor.doc ? reload() : goToNextOpen()));
  $("text").focus({ preventScroll: true });
}

// While one command waits for the service, others are dropped: they would act on text that is not yet on show.
const run = showingErrors(async (command) => {
  if (busy) return;
  try {
    const result = command();
    if (result instanceof Promise) {
      $("work").ariaBusy = true;
      busy = result.catch(() => {});
      if (editor.doc) drawText(clicked);
      await result;
    }
  } finally {
    [busy, $("work").ariaBusy] = [null, false];
    draw();
  }
});

const actions = { edit: (...values) => run(() => edit(...values)), label: (name) => run(() => label(name)), clicked };
// A new pair or record, or one that is to change its label, puts the cursor in the label's field unasked.
const awaitsLabel = () => (editor.chosen?.head && !editor.chosen.label) || (editor.record && !isFilling());
const toText = () => $("text").focus({ preventScroll: true });

function clicked(item) {
  run(() => {
    choose(item);
    if (editor.pending) connect(editor.pending.action);
    fill();
  });
}

function draw() {
  [$("work").hidden, $("nothing").hidden] = [!editor.doc, Boolean(editor.doc)];
  if (!editor.doc || $("review").hidden) return;
  const { doc, mode, current } = editor;
  drawText(clicked);
  drawPanel(actions);
  if (onShow !== doc) {
    if (onShow?.number !== doc.number) scrollTo(0, 0);
    onShow = doc;
    clearTimeout(unseen);
    DECIDING.forEach((id) => ($(id).disabled = true));
    unseen = setTimeout(() => DECIDING.forEach((id) => ($(id).disabled = false)), UNSEEN_FOR);
  }
  reveal();
  const hash = `#review/${mode}/${doc.number}/${current.position}`;
  if (location.hash !== hash) history.replaceState(null, "", hash);
  if (awaitsLabel()) $("label-name").focus();
}

// What is typed is taken as a new label only if it begins no other, or if that option is chosen.
function labelOptions(typed) {
  const known = labelsOf(kindToLabel()).map(({ name, description }) => ({ text: name, hint: description, at: name.toLowerCase().indexOf(typed.toLowerCase()) }));
  const found = known.filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at || a.text.length - b.text.length).slice(0, MOST_OPTIONS);
  const renamed = overview.renames.find(({ kind, old }) => kind === kindToLabel() && old === typed);
  const unknown = renamed ? { text: renamed.new, hint: `the new name of ${typed}` } : { text: typed, hint: `a new ${isFilling() ? "role" : "label"}` };
  const fresh = found.some(({ text }) => text.toLowerCase() === unknown.text.toLowerCase()) ? [] : [unknown];
  const options = [...found.filter(({ at }) => at === 0), ...fresh, ...found.filter(({ at }) => at > 0)];
  return typed ? options.map((option) => ({ ...option, take: () => actions.label(option.text) })) : [];
}

async function termOptions(words) {
  const [entity, { terms }] = [editor.chosen, await request("GET", "/terms", { query: { words } })];
  const link = (term) => () => entity === editor.chosen && actions.edit(edits.setLinks, entity, [edits.accepted(term)]);
  const options = terms.map((term) => ({ text: `${term.id} ${term.name}`, hint: `${term.source} ${term.label} ${term.description}`.slice(0, 120), take: link(term) }));
  return options.length || !words ? options : [{ text: "", hint: "No term has this name or id." }];
}

// A letter is the same with Caps Lock on: only Shift makes it another key.
const keyOf = ({ key, shiftKey }) => (/^[a-z]$/i.test(key) ? `${shiftKey ? "Shift+" : ""}${key.toUpperCase()}` : key === "Delete" ? "Backspace" : key);

function keyed(event) {
  const pressed = keyOf(event);
  const known = labelsOf(kindToLabel()).find(({ key }) => key === pressed);
  if (event.target.matches("input, textarea, select")) {
    const isUnasked = event.target.id === "label-name" && awaitsLabel();
    if (pressed === "Escape") return () => (toText(), isUnasked && MOVES.Escape());
    const isShortcut = isUnasked && !event.target.value && /^\d$/.test(pressed) && known;
    return isShortcut && (() => (toText(), label(known.name)));
  }
  if (pressed === "Enter" && event.target.matches("button, a, summary")) return null;
  if (pressed === "Enter" && editor.role) return fill;
  if (MOVES[pressed]) return () => MOVES[pressed](event);
  const [id] = Object.entries(BUTTONS).find(([, [key]]) => key === pressed) ?? [];
  if (id) return () => !event.repeat && !$(id).disabled && BUTTONS[id][1]();
  return known && (() => label(known.name));
}

const isAtWork = () => editor.doc && !$("review").hidden && !$("dialog").open;

document.addEventListener("keydown", (event) => {
  const command = isAtWork() && !event.metaKey && !(event.ctrlKey && !event.altKey) && keyed(event);
  if (!command) return;
  event.preventDefault();
  run(command);
});

document.addEventListener("mouseup", (event) => {
  const span = isAtWork() && !event.target.closest("aside, header, button, select") && dragged();
  // A role that waits takes a single word out of a longer field.
  const isOnWord = event.target.matches(".sentence") || (editor.role && event.target.matches("mark.field") && !event.target.closest("mark:not(.field)"));
  if (!span || (span.start === span.end && !isOnWord)) return;
  getSelection().removeAllRanges();
  // A click takes the word under it, or else the one that ends there.
  const [first, last] = editor.doc.wordsOf({ start: span.start, end: Math.max(span.end, span.start + 1) });
  run(() => {
    if (span.start === span.end) editor.current = editor.pending || editor.record ? editor.current : editor.doc.sentenceOf(span);
    pick(Math.min(first, last), last);
    if (editor.pending?.action === "same") connect("same");
    fill();
  });
});

for (const [id, [, command]] of Object.entries(BUTTONS)) $(id).onclick = (event) => event.detail > 1 && DECIDING.includes(id) ? null : run(command);
// After a click, Enter should check the sentence, and not press that button again.
$("work").addEventListener("click", (event) => event.detail && document.activeElement.matches("button, body") && toText());
$("mode").onchange = showingErrors(() => enter($("mode").value));
$("attribute").onkeydown = ({ key, target }) => {
  const [name, ...value] = target.value.split("=");
  if (key !== "Enter" || !name.trim()) return;
  target.value = "";
  toText();
  actions.edit(edits.setAttribute, attributed(), name.trim(), value.join("=").trim() || true);
};
// A search may have scrolled the panel, and Check belongs in view.
for (const id of ["label-name", "term"]) $(id).addEventListener("blur", ({ relatedTarget }) => relatedTarget === $("text") && $("panel").scrollTo(0, 0));
completing($("label-name"), labelOptions, toText);
completing($("term"), termOptions, toText);

// Once the other edits are sent, the first that was refused is shown as it stands.
events.addEventListener("refused", async ({ detail }) => {
  showStatus(detail.message, true);
  if (refusal) return;
  refusal = detail;
  await settled();
  while (busy) await busy;
  refusal = null;
  if (editor.doc) await run(() => visit(...detail.place));
  showStatus(detail.message, true);
});
// A new model's predictions come on show once they are made, unless the reviewer is in the middle of something.
events.addEventListener("overview", showingErrors(async ({ detail: before }) => {
  if (!editor.doc || $("review").hidden) return;
  const differs = (part) => JSON.stringify(before[part]) !== JSON.stringify(overview[part]);
  if (differs("renames") && !busy) return run(reload);
  if (differs("labels")) drawPanel(actions);
  if (!differs("model") || busy) return;
  await request("GET", `/documents/${editor.doc.number}`, { query: editor.mode === "whole" ? {} : { position: editor.current.position } });
  if (!editor.chosen && !editor.picked && !editor.record) await run(reload);
}));
