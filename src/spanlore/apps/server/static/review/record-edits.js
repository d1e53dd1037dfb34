// Changes to records, in the manner of edits.js. A record has its own spans, so none of them touches an entity.

import { addLabel, rolesKind } from "../labels.js";
import { bare, placeOf, same } from "./doc.js";
import { accept, requireOneSentence, takeOut } from "./edits.js";

const fieldAt = (record, role, span) => record.fields.find((field) => field.role === role && same(field, span));

// `record` may be one that has no label yet. Its fields stay, and the new label's form gains their roles.
export function labelRecord(doc, record, label) {
  addLabel("records", label);
  record.fields.forEach(({ role }) => addLabel(rolesKind(label), role));
  if (!record.label) doc.changing(record).records.push(record);
  return Object.assign(accept(doc, record), { label });
}

export function acceptWhole(doc, record) {
  record.fields.forEach((field) => delete field.score);
  return accept(doc, record);
}

export function acceptField(doc, field) {
  accept(doc, doc.recordOf(field));
  return accept(doc, field);
}

export function fill(doc, record, role, span) {
  requireOneSentence(doc, span);
  addLabel(rolesKind(record.label), role);
  if (!fieldAt(record, role, span)) record.fields.push({ role, ...bare(span) });
  return acceptField(doc, fieldAt(record, role, span));
}

export function changeRole(doc, field, role) {
  const record = doc.recordOf(field);
  requireNoTwin(record, role, field);
  addLabel(rolesKind(record.label), role);
  return Object.assign(acceptField(doc, field), { role, links: undefined });
}

export function moveAnchor(doc, record, span) {
  requireOneSentence(doc, span);
  takeOut(doc, "records", record);
  record.anchor = bare(span);
  doc.changing(record).records.push(record);
  return accept(doc, record);
}

// A field that is its record's anchor takes the anchor along. Its value and its id belonged to its old words.
export function resize(doc, item, span) {
  const old = placeOf(item);
  requireOneSentence(doc, { start: Math.min(old.start, span.start), end: Math.max(old.end, span.end) });
  if (item.anchor) return moveAnchor(doc, item, span);
  const record = doc.recordOf(item);
  requireNoTwin(record, item.role, span);
  if (record.fields.every((field) => same(field, record.anchor) === (field === item))) moveAnchor(doc, record, span);
  return Object.assign(acceptField(doc, item), bare(span), { value: undefined, links: undefined });
}

export function remove(doc, item) {
  if (item.anchor) return takeOut(doc, "records", item);
  const record = doc.recordOf(item);
  doc.changing(record);
  record.fields = record.fields.filter((field) => field !== item);
}

function requireNoTwin(record, role, span) {
  if (fieldAt(record, role, span)) throw new Error("Those words have that role already.");
}
