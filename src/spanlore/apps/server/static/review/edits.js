// Changes to the open document. An item without a score is one that a person has decided.
// Each refuses before it changes anything, and returns what to choose next.

import { randomToken } from "../dom.js";
import { addLabel, scopeNow } from "../labels.js";
import { bare, same } from "./doc.js";

const touches = (relation, span) => same(relation.head, span) || same(relation.tail, span);

export const accepted = ({ id, name, source }) => ({ id, name, source });

export function accept(doc, item) {
  doc.changing(item);
  delete item.score;
  return item;
}

// An id, and what was looked up for it, belong to the label that the entity had.
export function labelSpan(doc, span, label) {
  requireOneSentence(doc, span);
  addLabel("entities", label);
  if (!doc.entityAt(span)) doc.changing(span).entities.push(bare(span));
  const entity = accept(doc, doc.entityAt(span));
  return entity.label === label ? entity : Object.assign(entity, { label, links: undefined, candidates: undefined, evidence: undefined });
}

// `relation` may be a pair that is none yet. Its ends are kept from being removed by a later prediction.
export function labelRelation(doc, relation, label) {
  const twin = requireNoTwin(doc, relation, { ...relation, label });
  addLabel("relations", label);
  if (twin) return accept(doc, twin);
  if (!relation.label) doc.changing(relation).relations.push(relation);
  doc.changing(relation.tail);
  return Object.assign(accept(doc, relation), { label });
}

export function reverse(doc, relation) {
  const ends = { head: relation.tail, tail: relation.head };
  requireNoTwin(doc, relation, { ...relation, ...ends });
  takeOut(doc, "relations", relation);
  Object.assign(relation, ends);
  doc.changing(relation).relations.push(relation);
  return accept(doc, relation);
}

// Its relations and its place in a cluster move with it.
export function resize(doc, item, span) {
  requireOneSentence(doc, { start: Math.min(item.start, span.start), end: Math.max(item.end, span.end) });
  if (doc.isAnchor(span)) throw new Error("Those words are marked already. Delete that mark first.");
  const old = bare(item);
  for (const relation of doc.relations().filter((relation) => touches(relation, old))) {
    doc.changing(relation);
    for (const end of ["head", "tail"]) if (same(relation[end], old)) relation[end] = bare(span);
  }
  const { entities, mentions } = doc.changing(old);
  [...entities, ...mentions].filter((mark) => same(mark, old)).forEach((mark) => Object.assign(mark, bare(span)));
  return accept(doc, item);
}

// Returns how many relations went along, since they would point at nothing.
export function remove(doc, item) {
  takeOut(doc, item.head ? "relations" : item.label ? "entities" : "mentions", item);
  const dangling = item.head || doc.isAnchor(item) ? [] : doc.relations().filter((relation) => touches(relation, item));
  dangling.forEach((relation) => takeOut(doc, "relations", relation));
  return dangling.length;
}

// The cluster of `span` joins that of `other`. One that a person begins has a number below 0,
// drawn at random, since another reviewer may begin one in the same document at the same time.
export function join(doc, span, other) {
  [span, other].forEach((side) => requireOneSentence(doc, side));
  addLabel("mentions", "coreference");
  const [from, to] = [span, other].map((side) => doc.mentionAt(side)?.cluster);
  const cluster = to ?? from ?? -1 - parseInt(randomToken().slice(0, 12), 16);
  for (const side of [span, other]) if (!doc.mentionAt(side)) doc.changing(side).mentions.push({ ...bare(side), cluster });
  for (const mention of doc.mentions().filter((mention) => mention.cluster === from && from !== cluster)) {
    doc.changing(mention);
    mention.cluster = cluster;
  }
  return doc.entityAt(span) ?? doc.mentionAt(span);
}

// `undefined` takes the attribute away.
export function setAttribute(doc, item, name, value) {
  accept(doc, item).attributes = Object.fromEntries(Object.entries({ ...item.attributes, [name]: value }).filter(([, setting]) => setting !== undefined));
  return item;
}

// No links at all mean "in no list", and `undefined` that nobody looked. A choice ends the guessing.
export function setLinks(doc, entity, links) {
  return Object.assign(accept(doc, entity), { links, candidates: undefined });
}

export function setState(doc, sentences, state) {
  for (const sentence of sentences) Object.assign(doc.changing(sentence), { state }, state === "checked" && { scope: scopeNow() });
}

export function takeOut(doc, layer, item) {
  const sentence = doc.changing(item);
  sentence[layer] = sentence[layer].filter((other) => other !== item);
}

export function requireOneSentence(doc, span) {
  if (span.end > doc.sentenceOf(span).end) throw new Error("A mark must lie inside one sentence.");
}

// Returns the twin of a mere pair, which is then chosen instead.
function requireNoTwin(doc, relation, { head, tail, label }) {
  const isTwin = (other) => other !== relation && other.label === label && same(other.head, head) && same(other.tail, tail);
  const twin = doc.sentenceOf(head).relations.find(isTwin);
  if (twin && relation.label) throw new Error("There is such a relation already.");
  return twin;
}
