// Teaching and training, the models so far, and the results.

import { ask, requestIfSure } from "../dialog.js";
import { $, counted, element, showingErrors, showStatus } from "../dom.js";
import { flushed, settled } from "../outbox.js";
import { addressOf, request, events, overview } from "../service.js";

let unreadSentences = 0;

export async function enter() {
  await settled();
  const { given, in_use, entries, unread, drafted } = await request("GET", "/models");
  const start = { number: null, title: given ?? "No model", kept: true, f1: null };
  const titled = entries.map((entry) => ({ ...entry, title: `${entry.number}: ${entry.kind}` }));
  $("history").replaceChildren(...[start, ...titled].reverse().map((entry) => row(entry, entry.number === in_use)));
  $("why-not-teachable").textContent = overview.why_not_teachable ?? "";
  $("teach-now").disabled = Boolean(overview.why_not_teachable);
  unreadSentences = unread;
  $("unread").textContent = unread ? `Yet to be read: ${counted(unread, "sentence")}.` : "All is read.";
  $("replace-drafts").hidden = !drafted || (!given && in_use === null);
  $("replace-drafts").textContent = `Replace the drafts of ${counted(drafted, "sentence")}`;
}

function row({ number, title, kept, deletable, checked, held_out, f1, layer }, inUse) {
  const score = f1 === null ? "not measured" : `${(100 * f1).toFixed(1)} for ${layer}, on ${counted(held_out, "sentence")}`;
  const actions = [
    inUse ? element("b", {}, "in use") : kept ? element("button", { onclick: act("PUT", "/models", () => ({ number })) }, "Use") : "deleted",
    kept && number && element("a", { className: "button", href: addressOf(`/models/${number}/model.zip`), download: "" }, "Download"),
    deletable && element("button", { className: "plain", onclick: act("DELETE", `/models/${number}`) }, "Delete"),
  ];
  const cells = [title, checked ?? "", score, element("div", { className: "row" }, ...actions.filter(Boolean))];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function act(method, path, body = () => undefined) {
  return showingErrors(async () => {
    await flushed();
    showStatus("");
    await requestIfSure("Go on", method, path, { body: body() });
    await enter();
  });
}

async function download({ target: { value: name } }) {
  const question = `${counted(unreadSentences, "sentence")} of the documents are not read yet.`;
  if (!$("min-score").reportValidity() || (unreadSentences && !(await ask(question, ["Download all the same"])))) return;
  showStatus("Gathering the facts…");
  const response = await fetch(addressOf(`/${name}`, { min_score: $("min-score").value }));
  if (!response.ok) throw new Error((await response.json()).detail);
  element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
  showStatus(`Guesses that were left out for their scores: ${response.headers.get("x-guesses-left-out")}.`);
}

$("teach-now").onclick = act("POST", "/teach");
$("train").onclick = act("POST", "/train", () => ({ drafts: $("with-drafts").checked }));
$("read").onclick = act("POST", "/read");
$("replace-drafts").onclick = act("POST", "/replace-drafts");
for (const button of $("facts").children) button.onclick = showingErrors(download);
events.addEventListener("finished", showingErrors(() => $("model").hidden || enter()));
