// Naming, describing, renaming, merging and removing labels.

import { requestIfSure } from "../dialog.js";
import { $, element, showingErrors, showStatus } from "../dom.js";
import { hueOf, labelsOf, rolesKind } from "../labels.js";
import { flushed } from "../outbox.js";

export function enter() {
  for (const kind of ["entities", "relations"]) $(`${kind}-labels`).replaceChildren(...labelsOf(kind).map(row));
  $("records-labels").replaceChildren(...labelsOf("records").map(withRoles));
  $("records").open ||= labelsOf("records").length > 0;
  $("coreference").checked = labelsOf("mentions").length > 0;
}

async function save(method, body, answer) {
  await flushed();
  if (await requestIfSure(answer, method, "/labels", { body })) showStatus("Saved.");
}

function row({ kind, name, key = "", description = "" }) {
  const rename = showingErrors(({ target }) => save("PATCH", { kind, name, new: target.value.trim() || name }, "Merge").finally(enter));
  const describe = showingErrors(({ target }) => save("PUT", { kind, name, description: target.value }));
  const remove = showingErrors(() => save("DELETE", { kind, name }, "Remove").finally(enter));
  return element("div", { className: "row label" },
    element("kbd", { title: "Its key" }, key),
    element("input", { className: "tinted", hue: hueOf(kind, name), value: name, dir: "auto", ariaLabel: `The name of ${name}`, maxLength: 200, onchange: rename }),
    element("input", { className: "wide", value: description, placeholder: "What it means", ariaLabel: `What ${name} means`, maxLength: 2000, onchange: describe }),
    element("button", { className: "plain", ariaLabel: `Remove ${name}`, onclick: remove }, "Remove"));
}

function withRoles(label) {
  const kind = rolesKind(label.name);
  const form = $("role-naming").content.firstElementChild.cloneNode(true);
  Object.assign(form, { onsubmit: add }).dataset.kind = kind;
  form.elements.label.ariaLabel = `A new role of ${label.name}`;
  return element("div", {}, row(label), element("div", { className: "roles" }, ...labelsOf(kind).map(row), form));
}

// The cursor stays where the next one is typed.
const add = showingErrors(async (event) => {
  event.preventDefault();
  const form = event.target;
  const [kind, name] = [form.dataset.kind, form.elements.label.value.trim()];
  if (labelsOf(kind).some((label) => label.name === name)) throw new Error(`There is a label “${name}” already.`);
  await save("PUT", { kind, name, description: form.elements.description.value });
  form.reset();
  enter();
  const next = kind === "records" ? rolesKind(name) : kind;
  [...document.querySelectorAll(".naming")].find(({ dataset }) => dataset.kind === next)?.elements.label.focus();
});

for (const form of document.querySelectorAll(".naming")) form.onsubmit = add;
$("coreference").onchange = showingErrors(({ target }) => save(target.checked ? "PUT" : "DELETE", { kind: "mentions", name: "coreference" }, "Remove").finally(enter));
