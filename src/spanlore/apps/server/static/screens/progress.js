// For whoever leads the work: how far it is, who did it, and whether more of it helps.

import { $, element } from "../dom.js";
import { hueOf, labelsOf } from "../labels.js";
import { settled } from "../outbox.js";
import { request, overview } from "../service.js";

export async function enter() {
  await settled();
  const { reviewers, labels, curve, verdict } = await request("GET", "/progress");
  const { checked, open, skipped, documents } = overview.counts;
  const figures = { "sentences checked": checked, "still open": open, skipped, documents };
  $("figures").replaceChildren(...Object.entries(figures).map(([name, count]) => element("p", {}, element("b", {}, count.toLocaleString("en")), name)));
  $("verdict").textContent = verdict;
  $("curve").replaceChildren(...curve.map(({ checked, f1 }) => bar(`${checked.toLocaleString("en")} checked`, f1, `F1 ${(100 * f1).toFixed(1)}`)));
  drawCounts("by-reviewer", reviewers.map(({ name, count }) => ({ name: name || "Someone", count })));
  drawCounts("by-label", ["entities", "relations", "records"].flatMap(labelsOf).map(({ kind, name }) => {
    return { name, hue: hueOf(kind, name), count: labels.find((used) => used.kind === kind && used.name === name)?.count ?? 0 };
  }));
}

function drawCounts(id, counts) {
  const most = Math.max(1, ...counts.map(({ count }) => count));
  $(id).replaceChildren(...counts.map(({ name, count, hue }) => bar(name, count / most, count.toLocaleString("en"), hue)));
}

function bar(name, share, figure, hue) {
  const filled = element("i", { hue });
  filled.style.width = `${100 * share}%`;
  return element("li", {}, element("bdi", {}, name), element("span", {}, filled), element("small", {}, figure));
}
