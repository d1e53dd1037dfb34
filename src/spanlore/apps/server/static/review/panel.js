// The panel beside the text: what is chosen, and what can be done with it.

import { $, element } from "../dom.js";
import { addedSince, hueOf, labelsOf, rolesKind } from "../labels.js";
import { overview } from "../service.js";
import { attributed, chosenSpan, editor, isEntity, isRelation } from "./editor.js";
import * as edits from "./edits.js";
import { drawForm } from "./form.js";
import { isUnsure } from "./marks.js";

const MARKS = ["negated", "uncertain"];

// While a form is open, the labels' keys pick its roles.
export const isFilling = () => Boolean(editor.record?.label && !editor.relabelling);

export function kindToLabel() {
  if (editor.record) return isFilling() ? rolesKind(editor.record.label) : "records";
  return editor.chosen?.head ? "relations" : "entities";
}

// `edit` carries out a change of the doc, `label` gives what is chosen a label or a role, and `clicked` chooses.
export function drawPanel({ edit, label, clicked }) {
  const { doc, chosen, current, mode, record, role } = editor;
  const hasRecords = labelsOf("records").length > 0;
  const span = chosenSpan();
  const phrase = (words) => element("bdi", {}, doc.textOf(words));
  const isMarked = Boolean(chosen && !chosen.head && (chosen.label || !chosen.anchor));
  const shown = {
    "check-all": mode === "whole",
    "reopen": current.state !== "open",
    "chosen": !record?.label,
    "labelling": span || chosen || record,
    "label-buttons": !isFilling(),
    "accept": [chosen, ...(chosen?.fields ?? [])].some((item) => item?.score !== undefined),
    "delete": isMarked || isRelation(chosen),
    "everywhere": isEntity(chosen),
    "relate": isMarked && !record,
    "reverse": isRelation(chosen),
    "same": span && !record,
    "detach": isEntity(chosen) && doc.mentionAt(chosen),
    "new-record": hasRecords && span && !chosen?.anchor,
    "move-anchor": record?.label && span && chosen !== record,
    "exchange": role && chosen?.role && chosen.role !== role,
    "records-help": hasRecords,
    "resizing": isMarked,
    "attributes": attributed(),
    "linking": isEntity(chosen),
  };
  for (const [id, isShown] of Object.entries(shown)) $(id).hidden = !isShown;
  $("teach").title = overview.why_not_teachable ?? "Refit the model to all checked sentences";
  $("skip").title = mode === "whole" ? "Skip the open sentences of this document" : "Skip this sentence";
  const others = doc.others.length ? `; also here: ${doc.others.join(", ")}` : "";
  $("place").replaceChildren(element("bdi", {}, doc.name || `Text ${doc.number}`), `, sentence ${current.position + 1} of ${doc.sentences.length}${others}`);
  $("chosen").replaceChildren(...(chosen?.head ? [phrase(chosen.head), " → ", phrase(chosen.tail)] : span ? [phrase(span)] : []));
  $("about").textContent = about();
  $("label-buttons").replaceChildren(...labelsOf(kindToLabel()).map(({ kind, name, key = "", description = "" }) => {
    const properties = { className: "tinted", hue: hueOf(kind, name), title: description, onclick: () => label(name) };
    return element("button", properties, element("bdi", {}, name), " ", element("kbd", {}, key));
  }));
  $("label-name").placeholder = `Find or add a ${isFilling() ? "role" : "label"} (L)`;
  drawForm({ pickRole: label, clicked });
  drawAttributes(edit);
  drawLinks(edit);
  $("evidence").replaceChildren(...(chosen?.evidence ?? []).map(({ source, text }) => {
    return element("blockquote", {}, element("small", {}, `Looked up in ${source}`), element("div", { dir: "auto" }, text));
  }));
}

function about() {
  const { chosen, picked, pending, current, record, role } = editor;
  if (pending) return `Click the other ${pending.action === "same" ? "mention, or move to it and press C" : "end, or step to it and press R"}. Esc cancels.`;
  if (record && !isFilling()) return "Pick the record's label.";
  if (role) return `Mark the words for ${role}: with the mouse, or with the arrows and Enter.`;
  if (chosen?.label || chosen?.role) {
    const standing = chosen.score === undefined ? "decided" : `score ${chosen.score.toFixed(2)}${isUnsure(chosen) ? ", unsure" : ""}`;
    return `${chosen.role ?? chosen.label}, ${standing}${chosen.sources ? `; drafted by ${chosen.sources.join(", ")}` : ""}`;
  }
  if (record) return "Pick a role.";
  if (chosen || picked) return chosen && !chosen.head ? "A mention of something that is named elsewhere." : "Pick a label.";
  if (current.state === "open") return "Correct this sentence, then check it.";
  const added = current.state === "checked" ? addedSince(current.scope) : [];
  const by = current.reviewer && ` by ${current.reviewer}`;
  return `This sentence was ${current.state}${by}.${added.length ? ` Check it again to cover: ${added.join(", ")}.` : ""}`;
}

function drawAttributes(edit) {
  const item = attributed();
  for (const name of MARKS) $(name).ariaPressed = Boolean(item?.attributes?.[name]);
  const others = Object.entries(item?.attributes ?? {}).filter(([name]) => !MARKS.includes(name));
  $("other-attributes").replaceChildren(...others.map(([name, value]) => {
    return element("button", { title: "Take it away", onclick: () => edit(edits.setAttribute, item, name, undefined) }, `${name} = ${value} ×`);
  }));
}

function drawLinks(edit) {
  const { chosen } = editor;
  const links = chosen?.links;
  const button = (text, isSet, wanted, className = "") => {
    const title = isSet ? "Take it away" : "Choose it";
    return element("button", { className, ariaPressed: isSet, title, onclick: () => edit(edits.setLinks, chosen, isSet ? undefined : wanted) }, ...text);
  };
  const named = ({ id, name = "", source = "" }) => [`${id} ${name} `, element("small", {}, source)];
  $("links").replaceChildren(
    ...(links ?? []).map((link, at) => button(named(link), at === 0, [edits.accepted(link)])),
    ...(chosen?.candidates ?? []).map((link) => button(["Guess: ", ...named(link)], false, [edits.accepted(link)], "candidate")),
    button(["In no list"], links?.length === 0, []),
  );
}
