// The open document. Offsets count code points, as the service's do; JavaScript's strings count UTF-16 units.

import { randomToken } from "../dom.js";
import { send } from "../outbox.js";
import { reviewer } from "../reviewer.js";

export const same = (a, b) => a.start === b.start && a.end === b.end;
export const bare = ({ start, end }) => ({ start, end });
export const placeOf = (item) => item.head ?? item.anchor ?? item;
export const inTextOrder = (a, b) => a.start - b.start || b.end - a.end;

// How many of the ordered `items` pass, when all that do come first.
function leading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = passes(items[middle]) ? [middle + 1, high] : [low, middle];
  }
  return low;
}

export class Doc {
  #changed = new Set();
  #clusterNumbers = new Map();
  outdated = new Set(); // sentences to draw again

  constructor(shown) {
    Object.assign(this, shown);
    this.characters = Array.from(shown.text);
    this.sentences.forEach((sentence, position) => (sentence.position = position));
    this.mentions().forEach((mention) => this.clusterNumber(mention));
  }

  textOf = ({ start, end }) => this.characters.slice(start, end).join("");
  sentenceOf = (item) => this.sentences[Math.max(0, leading(this.sentences, (sentence) => sentence.start <= placeOf(item).start) - 1)];
  wordsOf = (span) => [leading(this.words, ([, end]) => end <= span.start), leading(this.words, ([start]) => start < span.end) - 1];
  spanOf = (first, last) => ({ start: this.words[first][0], end: this.words[last][1] });
  entityAt = (span) => this.sentenceOf(span).entities.find((entity) => same(entity, span));
  mentionAt = (span) => this.sentenceOf(span).mentions.find((mention) => same(mention, span));
  isAnchor = (span) => Boolean(this.entityAt(span) ?? this.mentionAt(span));
  isWhole = (relation) => this.isAnchor(relation.head) && this.isAnchor(relation.tail);
  relations = () => this.sentences.flatMap((sentence) => sentence.relations);
  mentions = () => this.sentences.flatMap((sentence) => sentence.mentions);
  records = () => this.sentences.flatMap((sentence) => sentence.records);
  recordOf = (field) => this.records().find((record) => record.fields.includes(field));

  clusterNumber({ cluster }) {
    if (!this.#clusterNumbers.has(cluster)) this.#clusterNumbers.set(cluster, this.#clusterNumbers.size + 1);
    return this.#clusterNumbers.get(cluster);
  }

  // The sentence of an item, or a sentence itself, that is about to change. A field lies with its record.
  changing(item) {
    const sentence = this.sentenceOf(item.role ? this.recordOf(item) : item);
    if (!this.#changed.has(sentence)) this.#outdate(sentence);
    this.#changed.add(sentence);
    return sentence;
  }

  // Sends what has changed as one edit, which one undo takes back.
  commit() {
    if (!this.#changed.size) return;
    const token = randomToken();
    const sentences = [...this.#changed].map((sentence) => {
      // What is not drawn must not be checked: a relation whose other end a later prediction took away.
      sentence.relations = sentence.relations.filter(this.isWhole);
      sentence.entities.sort(inTextOrder);
      sentence.records.sort((a, b) => inTextOrder(a.anchor, b.anchor)).forEach(({ fields }) => fields.sort(inTextOrder));
      const { id, version, state, scope, entities, relations, mentions, records } = sentence;
      Object.assign(sentence, { version: token, reviewer: reviewer.name });
      this.#outdate(sentence);
      return { id, version, state, scope, entities, relations, mentions, records };
    });
    const [first] = this.#changed;
    this.#changed.clear();
    send({ token, sentences }, [this.number, first.position]);
  }

  #outdate(sentence) {
    [sentence, ...sentence.relations.map(({ tail }) => this.sentenceOf(tail))].forEach((touched) => this.outdated.add(touched));
  }
}
