// Going to another sentence or document. Edits are sent first, so that the service's answer takes them in.

import { $, showStatus } from "../dom.js";
import { flushed } from "../outbox.js";
import { request, overview } from "../service.js";
import { choose, close, editor, isEntity, open } from "./editor.js";
import { Doc, same } from "./doc.js";

const SLOW = 400; // milliseconds
const visited = []; // the places on show so far
const passed = []; // the ids of the sentences that Next has left open

// Without a `position`, it opens at the first open sentence. A document that was removed gives way to the next.
export async function visit(number, position) {
  await flushed();
  const slow = setTimeout(() => $("status").textContent || showStatus("Reading…"), SLOW);
  try {
    const query = editor.mode === "whole" ? {} : { position: position ?? 0 };
    const { sentences } = (editor.doc = new Doc((await request("GET", `/documents/${number}`, { query })).document));
    editor.current = sentences[position] ?? sentences.find((sentence) => sentence.state === "open") ?? sentences[0];
  } catch (error) {
    if (error.status !== 404) throw error;
    editor.doc = null;
    await goToNextOpen();
  } finally {
    clearTimeout(slow);
    if ($("status").textContent === "Reading…") showStatus("");
  }
  editor.pending = null;
  close();
}

// The form that was open stays so, if its record is still there. Several may have one anchor.
export async function revisit(number, position) {
  const { doc, record } = editor;
  const twins = (among) => among.records().filter(({ anchor }) => same(anchor, record.anchor));
  await visit(number, position);
  if (record && editor.doc?.number === doc.number) open(twins(editor.doc)[twins(doc).indexOf(record)] ?? null);
}

// The entity that was chosen stays so.
export async function reload() {
  const { doc, current, chosen } = editor;
  await revisit(doc.number, current.position);
  if (isEntity(chosen) && editor.doc?.text === doc.text) choose(editor.doc.entityAt(chosen));
}

export async function goToNextOpen() {
  await flushed();
  const here = editor.doc && [editor.doc.number, editor.current.position];
  const { place } = await request("POST", "/next", { body: editor.mode === "whole" ? { after: here?.[0] ?? 0 } : { passed } });
  if (!place && passed.splice(0).length) return goToNextOpen();
  if (place && here) visited.push(here);
  if (place) await visit(place.document, place.position);
  else showStatus(overview.counts.open ? "What is left is with other reviewers." : "Nothing is left to review.");
}

export async function next() {
  if (editor.mode === "whole") return editor.doc.next ? visit(editor.doc.next) : showStatus("This is the last document.");
  passed.push(editor.current.id);
  await goToNextOpen();
}

export async function previous() {
  if (editor.mode !== "whole") await (visited.length && visit(...visited.pop()));
  else if (editor.doc.previous) await visit(editor.doc.previous);
}
