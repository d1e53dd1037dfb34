// A document as elements. Text enters the page only through `append`, so markup in it stays text.
// Offsets count code points, as the service's do; JavaScript's strings count UTF-16 units.

const SURE_FROM = 0.9;

export const same = (a, b) => a.start === b.start && a.end === b.end;
export const isUnsure = (item) => item.score != null && item.score < SURE_FROM;

export function element(tag, properties, ...children) {
  const { hue, ...rest } = properties;
  const made = Object.assign(document.createElement(tag), rest);
  if (hue !== undefined) made.style.setProperty("--hue", hue);
  made.append(...children);
  return made;
}

// Marks nest. Where two cross, the later one is drawn in two parts.
export function drawText(target, record, { hueOf, chosen, picked, choose }) {
  const characters = Array.from(record.text);
  const mentions = (record.clusters ?? []).flatMap((own, at) => own.map((span) => ({ ...span, cluster: at + 1 })));
  const entities = (record.entities ?? []).map((entity) => {
    return { ...entity, entity, cluster: mentions.find((mention) => same(mention, entity))?.cluster };
  });
  const waiting = [...entities, ...mentions.filter((mention) => !entities.some((own) => same(own, mention)))];
  waiting.sort((a, b) => b.start - a.start || a.end - b.end);
  const spans = picked ? [...waiting, picked] : waiting;
  const edges = [...new Set([0, characters.length, ...spans.flatMap((span) => [span.start, span.end])])];
  edges.sort((a, b) => a - b);

  const opened = [];
  const inside = () => opened.at(-1)?.mark ?? target;
  const open = (item) => {
    const mark = element("mark", { hue: hueOf(item.label), className: item.entity ? "" : "mention" });
    mark.classList.toggle("unsure", isUnsure(item));
    mark.classList.toggle("chosen", chosen === (item.entity ?? item));
    mark.onclick = (event) => {
      event.stopPropagation();
      choose(item.entity ?? { start: item.start, end: item.end });
    };
    inside().append(mark);
    opened.push({ item, mark });
  };
  target.replaceChildren();
  edges.slice(1).forEach((end, at) => {
    const start = edges[at];
    while (waiting.at(-1)?.start === start) open(waiting.pop());
    const text = characters.slice(start, end).join("");
    const isPicked = picked && picked.start <= start && end <= picked.end;
    inside().append(isPicked ? element("span", { className: "picked" }, text) : text);
    const paused = [];
    while (opened.some(({ item }) => item.end === end)) {
      const { item, mark } = opened.pop();
      if (item.end !== end) paused.unshift(item);
      else mark.dataset.caption = [item.label, item.links?.[0]?.id, item.cluster && `#${item.cluster}`].filter(Boolean).join(" ");
    }
    paused.forEach(open);
  });
}

// The code points that the mouse has dragged over, if they lie in `target`.
export function draggedIn(target) {
  const selection = getSelection();
  if (selection.isCollapsed || !target.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const before = (node, offset) => {
    const lead = new Range();
    lead.setStart(target, 0);
    lead.setEnd(node, offset);
    return Array.from(lead.toString()).length;
  };
  return { start: before(range.startContainer, range.startOffset), end: before(range.endContainer, range.endOffset) };
}
