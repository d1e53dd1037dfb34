// Going to another sentence or document. Edits are sent first, so that the service's answer takes them in.

import { $, say } from "../dom.js";
import { flushed } from "../outbox.js";
import { ask, overview } from "../service.js";
import { choose, desk } from "./desk.js";
import { Sheet } from "./sheet.js";

const SLOW = 400; // milliseconds
const trail = []; // the places on show so far

// Without a `position`, it opens at the first open sentence.
export async function visit(number, position) {
  await flushed();
  const slow = setTimeout(() => say("Reading…"), SLOW);
  const query = desk.mode === "whole" ? {} : { position: position ?? 0 };
  const { document } = await ask("GET", `/documents/${number}`, { query }).finally(() => {
    clearTimeout(slow);
    if ($("status").textContent === "Reading…") say("");
  });
  const { sentences } = (desk.sheet = new Sheet(document));
  desk.current = sentences[position] ?? sentences.find((own) => own.state === "open") ?? sentences[0];
  desk.begun = null;
  choose(null);
}

export const reload = () => visit(desk.sheet.number, desk.current.position);

export async function onward() {
  await flushed();
  const here = desk.sheet && [desk.sheet.number, desk.current.position];
  const { place } = await ask("GET", "/next", { query: desk.mode === "whole" ? { after: here?.[0] ?? 0 } : {} });
  if (place && here) trail.push(here);
  if (place) await visit(place.document, place.position);
  else say(overview.tallies.open ? "What is left is with other reviewers." : "Nothing is left to review.");
}

export async function next() {
  if (desk.mode !== "whole") await onward();
  else if (desk.sheet.number < overview.tallies.documents) await visit(desk.sheet.number + 1);
}

export async function previous() {
  if (desk.mode !== "whole") await (trail.length && visit(...trail.pop()));
  else if (desk.sheet.number > 1) await visit(desk.sheet.number - 1);
}
