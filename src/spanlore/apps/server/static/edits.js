// Changes to a document's record. An item without a score is one that a person has decided.

import { same } from "./draw.js";

const ends = (relation) => [relation.head, relation.tail];
const bare = ({ start, end }) => ({ start, end });
const isArgument = (record, span) => [...record.entities, ...(record.clusters ?? []).flat()].some((own) => same(own, span));

export function accept(item) {
  delete item.score;
  return item;
}

export function relabel(item, label) {
  return Object.assign(accept(item), { label });
}

export function addEntity(record, span, label) {
  const entity = record.entities.find((own) => same(own, span));
  if (!entity) record.entities.push({ ...bare(span), label });
  return relabel(entity ?? record.entities.at(-1), label);
}

export function addRelation(record, { head, tail }, label) {
  (record.relations ??= []).push({ head: bare(head), tail: bare(tail), label });
  return record.relations.at(-1);
}

export function reverse(relation) {
  return Object.assign(accept(relation), { head: relation.tail, tail: relation.head });
}

// Its relations and its place in a cluster move with it.
export function resize(record, entity, span) {
  const followers = [...(record.relations ?? []).flatMap(ends), ...(record.clusters ?? []).flat()];
  followers.filter((own) => same(own, entity)).forEach((own) => Object.assign(own, bare(span)));
  delete entity.text;
  return Object.assign(accept(entity), bare(span));
}

// An entity takes along the relations that would point at nothing.
export function remove(record, item) {
  record.entities = record.entities.filter((own) => own !== item);
  record.relations &&= record.relations.filter((own) => own !== item && ends(own).every((end) => isArgument(record, end)));
}
