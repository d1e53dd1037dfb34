// The element of one thing that is marked, wherever it is drawn.

import { element } from "../dom.js";
import { hueOf, rolesKind } from "../labels.js";
import { same } from "./doc.js";
import { editor } from "./editor.js";

const SURE_FROM = 0.9;

export const isUnsure = (item) => item.score < SURE_FROM;
export const attributesOf = (item) => Object.entries(item.attributes ?? {}).filter(([, value]) => value !== false).map(([name, value]) => (value === true ? name : `${name}=${value}`));

// Its class, and the kind of its label.
function sortOf(item, record) {
  if (item.role) return ["field", rolesKind(record.label)];
  if (item.anchor) return ["anchor", "records"];
  return item.head ? ["end", "relations"] : [item.label ? "tinted" : "mention", "entities"];
}

// `record` is that of a field.
export function clickable(tag, item, record, clicked) {
  const { doc, chosen, pending } = editor;
  const [sort, kind] = sortOf(item, record);
  const made = element(tag, { hue: hueOf(kind, item.role ?? item.label) });
  const predicted = item.score !== undefined && doc.sentenceOf(item.role ? record : item).state !== "checked";
  const partners = kind === "entities" ? [chosen?.head, chosen?.tail, pending?.span] : [];
  const classes = {
    [sort]: true,
    predicted,
    unsure: predicted && isUnsure(item),
    chosen: item === chosen,
    partner: partners.some((partner) => partner && same(partner, item)),
  };
  made.className = Object.keys(classes).filter((name) => classes[name]).join(" ");
  made.onclick = (event) => {
    event.stopPropagation();
    clicked(item);
  };
  return made;
}
