// Adding files, term lists and texts, and the list of documents.

import { NEEDS_ASKING, ask, requestIfSure } from "../dialog.js";
import { $, counted, element, showingErrors, showStatus } from "../dom.js";
import { labelsOf } from "../labels.js";
import { settled } from "../outbox.js";
import { request, overview } from "../service.js";

const MOST_BYTES = 100 << 20;
let page = 0, asked = 0;

export async function enter() {
  await settled();
  await Promise.all([list(), listTerms()]);
}

async function list(toPage = page) {
  const [chosen, turn] = [$("with-label").value, ++asked];
  const query = { words: $("words").value, state: $("state").value, label: chosen, page: toPage };
  const { documents, numbers, page_size, others } = await request("GET", "/documents", { query });
  if (turn !== asked) return;
  const total = numbers.length;
  if (toPage && !documents.length) return list(0);
  page = toPage;
  $("listing").hidden = !overview.counts.documents;
  $("welcome").hidden = overview.counts.documents > 0;
  $("remove-listed").hidden = total < 2;
  $("remove-listed").textContent = `Remove these ${total.toLocaleString("en")}`;
  $("remove-listed").onclick = () => remove(numbers);
  const names = new Set(["entities", "relations", "records"].flatMap(labelsOf).map(({ name }) => name));
  $("with-label").replaceChildren(new Option("Any label", ""), ...[...names].map((name) => new Option(name, name, false, name === chosen)));
  $("document-list").replaceChildren(...documents.map((listed) => row(listed, others[listed.number])));
  $("listed").textContent = counted(total, "document") + (total > page_size ? `, from number ${page * page_size + 1}` : "");
  $("earlier").hidden = page === 0;
  $("later").hidden = (page + 1) * page_size >= total;
}

function row({ number, name, file, opening, sentences, checked, skipped }, other) {
  const standing = [`${checked} of ${sentences} checked`, skipped && `${skipped} skipped`, other && `${other} is here`];
  const title = name || `Text ${number}`;
  const link = element("a", { href: `#review/whole/${number}` },
    element("span", {}, element("b", {}, element("bdi", {}, title)), " ", element("small", {}, name.startsWith(file) ? "" : file)),
    element("small", {}, standing.filter(Boolean).join(", ")),
    element("span", { className: "quiet", dir: "auto" }, opening),
    element("progress", { value: checked, max: sentences, ariaHidden: true }));
  return element("li", {}, link, element("button", { className: "plain", ariaLabel: `Remove ${title}`, onclick: () => remove([number]) }, "Remove"));
}

const remove = showingErrors(async (numbers) => {
  showStatus((await requestIfSure("Remove", "DELETE", "/documents", { body: { numbers } }))?.said ?? "");
  await list();
});

async function listTerms() {
  $("term-lists").replaceChildren(...(await request("GET", "/term-lists")).lists.map(([name, counts]) => {
    const onclick = showingErrors(() => requestIfSure("Remove", "DELETE", "/term-lists", { query: { name } }).then(listTerms));
    const held = Object.entries(counts).map(([label, count]) => `${count.toLocaleString("en")} ${label || "without a label"}`).join(", ");
    return element("li", {},
      element("span", {}, element("bdi", {}, name), " ", element("small", {}, held)),
      element("button", { className: "plain", ariaLabel: `Remove ${name}`, onclick }, "Remove"));
  }));
}

// A file that fails does not stop the others.
async function upload(kind, named) {
  const options = kind === "terms" ? { label: $("term-label").value } : { text_column: $("text-column").value, id_column: $("id-column").value };
  const log = (line, className = "") => $("upload-log").append(element("li", { className }, line));
  const files = named.filter(({ name }) => !/(^|\/)(\.|~\$)/.test(name));
  let failed = 0, replacesAll = false;

  // A second file of one name replaces the first only if the user says so. Otherwise it gets a number.
  async function send(name, file, isLast) {
    for (let copy = 1, sure = replacesAll; ; ) {
      const numbered = copy === 1 ? name : name.replace(/(\.[^./]*)*$/, ` (${copy})$&`);
      try {
        return await request("POST", `/uploads/${kind}`, { query: { name: numbered, sure, ...options }, file });
      } catch (error) {
        if (error.status !== NEEDS_ASKING) throw error;
        const answer = copy > 1 ? "Keep both" : await ask(error.message, ["Replace", ...(isLast ? [] : ["Replace all"]), "Keep both"]);
        if (!answer) throw new Error("was left out.");
        replacesAll = answer === "Replace all";
        if (answer === "Keep both") copy += 1;
        else sure = true;
      }
    }
  }

  $("upload-log").replaceChildren();
  for (const [at, { name, file }] of files.entries()) {
    showStatus(`Adding ${at + 1} of ${files.length}…`);
    try {
      if (file.size > MOST_BYTES) throw new Error(`is over ${MOST_BYTES >> 20} MB. Split it.`);
      (await send(name, file, at === files.length - 1)).said.forEach((line) => log(line));
    } catch (error) {
      failed += 1;
      log(error.message.includes(name) ? error.message : `${name}: ${error.message}`, "fault");
    }
  }
  await enter();
  showStatus(`Added ${counted(files.length - failed, "file")}.${failed ? ` Not added: ${failed}, as listed.` : ""}`, failed > 0);
}

async function* filesIn(entries) {
  for (const entry of entries) {
    if (entry.isFile) {
      yield { name: entry.fullPath.slice(1), file: await new Promise((done, fail) => entry.file(done, fail)) };
      continue;
    }
    const reader = entry.createReader();
    for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) yield* filesIn(some);
  }
}

async function dropped(transfer) {
  const [entries, files] = [Array.from(transfer.items, (item) => item.webkitGetAsEntry()), [...transfer.files]];
  if (!entries.some((entry) => entry?.isDirectory)) return files.map((file) => ({ name: file.name, file }));
  const found = [];
  for await (const file of filesIn(entries.filter(Boolean))) found.push(file);
  return found;
}

for (const [id, kind] of [["document-files", "documents"], ["document-folder", "documents"], ["term-files", "terms"]]) {
  $(id).onchange = showingErrors(() => {
    const files = Array.from($(id).files, (file) => ({ name: file.webkitRelativePath || file.name, file }));
    $(id).value = "";
    return upload(kind, files);
  });
}
for (const [id, kind] of [["document-drop", "documents"], ["term-drop", "terms"]]) {
  $(id).ondragover = $(id).ondragleave = (event) => $(id).classList.toggle("over", event.type === "dragover");
  $(id).ondrop = showingErrors(async (event) => {
    $(id).classList.remove("over");
    await upload(kind, await dropped(event.dataTransfer));
  });
}
// Or the browser would leave the page to show the file.
document.ondragover = document.ondrop = (event) => void (event.dataTransfer.types.includes("Files") && event.preventDefault());

$("paste").onsubmit = showingErrors(async (event) => {
  event.preventDefault();
  const { number } = await request("POST", "/documents", { body: { text: $("pasted").value } });
  $("paste").reset();
  location.hash = `review/whole/${number}`;
});
$("filters").onsubmit = (event) => event.preventDefault();
$("filters").oninput = showingErrors(() => list(0));
$("earlier").onclick = showingErrors(() => list(page - 1));
$("later").onclick = showingErrors(() => list(page + 1));
