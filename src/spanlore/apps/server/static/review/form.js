// Records on show: each as a line under its sentence, and the open one as a form in the panel.

import { $, element } from "../dom.js";
import { hueOf, labelsOf, rolesKind } from "../labels.js";
import { editor } from "./editor.js";
import { attributesOf, clickable } from "./marks.js";

// Its words are drawn, not written, like every caption in a sentence.
export function drawLine(record, clicked) {
  const cell = (item, name, words) => {
    const button = Object.assign(clickable("button", item, record, clicked), { tabIndex: -1, ariaLabel: `${name}: ${words}` });
    Object.assign(button.dataset, { name, words });
    return button;
  };
  const title = [record.label, ...attributesOf(record)].join(", ");
  return element("span", { className: `line ${record === editor.record ? "opened" : ""}` },
    cell(record, title, editor.doc.textOf(record.anchor)),
    ...record.fields.map((field) => cell(field, field.role, editor.doc.textOf(field))));
}

// `pickRole` takes the name of a role, and `clicked` a field or the record.
export function drawForm({ pickRole, clicked }) {
  const { doc, record, role, relabelling } = editor;
  $("form").hidden = !record?.label;
  if ($("form").hidden) return;
  $("relabel").firstChild.textContent = record.label;
  $("relabel").style.setProperty("--hue", hueOf("records", record.label));
  $("anchor").firstChild.textContent = doc.textOf(record.anchor);
  $("anchor").classList.toggle("chosen", record === editor.chosen);
  const kind = rolesKind(record.label);
  const listed = labelsOf(kind);
  const unlisted = new Set([...record.fields.map((field) => field.role), role].filter((name) => name && !listed.some((known) => known.name === name)));
  $("roles").hidden = relabelling;
  $("roles").replaceChildren(...[...listed, ...Array.from(unlisted, (name) => ({ name }))].flatMap(({ name, key = "", description = "" }) => {
    const properties = { className: "tinted", hue: hueOf(kind, name), title: description, ariaPressed: name === role, onclick: () => pickRole(name) };
    const fields = record.fields.filter((field) => field.role === name).map((field) => {
      const words = doc.textOf(field);
      return Object.assign(clickable("button", field, record, clicked), { dir: "auto", textContent: words, title: words });
    });
    return [element("button", properties, element("bdi", {}, name), " ", element("kbd", {}, key)), element("div", { className: "row" }, ...fields)];
  }));
  const lit = $("roles").querySelector("[aria-pressed=true]") ?? $("roles").querySelector(".chosen");
  lit?.scrollIntoView({ block: "nearest" });
}
