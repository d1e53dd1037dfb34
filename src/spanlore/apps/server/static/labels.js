// The labels on offer. A label's key and colour follow from its place in the list, which never changes.

import { events, overview } from "./service.js";

// The digits, and the letters that no command has in either case. Later labels are found by name.
const KEYS = "1234567890BDFGHMOQVWZ";
const GOLDEN_ANGLE = 137.508;
let unsavedLabels = []; // given in an edit that the service has yet to take

// The roles of each label of records are a kind of their own.
export const rolesKind = (label) => `roles of ${label}`;

export function labelsOf(kind) {
  const listed = overview.labels.filter((label) => label.kind === kind).map((label, at) => ({ ...label, key: KEYS[at] }));
  const unlisted = unsavedLabels.filter((label) => label.kind === kind && !listed.some(({ name }) => name === label.name));
  return [...listed.filter((label) => !label.retired), ...unlisted];
}

export function addLabel(kind, name) {
  if (!labelsOf(kind).some((label) => label.name === name)) unsavedLabels.push({ kind, name });
}

events.addEventListener("overview", () => {
  const known = [...overview.labels, ...overview.renames.map(({ kind, old }) => ({ kind, name: old }))];
  unsavedLabels = unsavedLabels.filter((label) => !known.some(({ kind, name }) => kind === label.kind && name === label.name));
});

export function hueOf(kind, name) {
  const names = [...overview.labels, ...unsavedLabels].filter((label) => label.kind === kind).map((label) => label.name);
  return (215 + Math.max(0, names.indexOf(name)) * GOLDEN_ANGLE) % 360;
}

const namesOf = (kind) => labelsOf(kind).map((label) => label.name);

// What a reviewer who checks a sentence now has looked for.
export const scopeNow = () => ({
  labels: namesOf("entities"),
  relations: labelsOf("relations").length > 0,
  clusters: labelsOf("mentions").length > 0,
  records: Object.fromEntries(namesOf("records").map((label) => [label, namesOf(rolesKind(label))])),
});

// What was added to the list since a sentence was checked.
export function addedSince(scope) {
  const now = scopeNow();
  const layers = [["relations", "relations"], ["clusters", "coreference"]].filter(([layer]) => now[layer] && !scope[layer]);
  const forms = Object.entries(now.records).flatMap(([label, roles]) => {
    return Object.hasOwn(scope.records, label) ? roles.filter((role) => !scope.records[label].includes(role)) : [label];
  });
  return [...now.labels.filter((name) => scope.labels && !scope.labels.includes(name)), ...layers.map(([, word]) => word), ...forms];
}
