// The frame: which screen is on show, the reviewer's name, and the task under way.

import { $, reporting, say } from "./dom.js";
import { sendLeftovers } from "./outbox.js";
import * as review from "./review/screen.js";
import * as documents from "./screens/documents.js";
import * as labels from "./screens/labels.js";
import * as model from "./screens/model.js";
import { ask, news, overview } from "./service.js";

const SCREENS = { documents, labels, review, model };
const POLL_BUSY = 700, POLL_IDLE = 5000; // milliseconds
let polled = 0;

async function route() {
  const [asked, ...rest] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(SCREENS, asked) ? asked : overview.tallies.open ? "review" : "documents";
  for (const own of Object.keys(SCREENS)) $(own).hidden = own !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  scrollTo(0, 0);
  await SCREENS[name].enter(...rest);
}

news.addEventListener("overview", ({ detail: before }) => {
  const { tallies, task } = overview;
  const all = tallies.open + tallies.checked + tallies.skipped;
  $("progress").textContent = `${tallies.checked.toLocaleString("en")} of ${all.toLocaleString("en")} sentences checked`;
  $("task").hidden = !task?.running;
  if (task?.running) {
    $("task-says").textContent = `${task.name}… ${task.message}`;
    if (task.share === null) $("task-share").removeAttribute("value");
    else $("task-share").value = task.share;
  } else if (task && before && (before.task?.running || before.task?.token !== task.token)) {
    say(task.message, task.failed);
    news.dispatchEvent(new CustomEvent("finished"));
  }
});

function poll() {
  if (document.hidden || Date.now() - polled < (overview.task?.running ? POLL_BUSY : POLL_IDLE)) return;
  polled = Date.now();
  ask("GET", "/overview").catch(() => {}); // An edit that cannot be sent is what tells of a lost connection.
}

$("reviewer").value = localStorage.reviewer;
$("reviewer").onchange = () => ($("reviewer").value = localStorage.reviewer = $("reviewer").value.trim() || localStorage.reviewer);
$("stop").onclick = reporting(() => ask("POST", "/stop"));

reporting(async () => {
  await ask("GET", "/overview");
  await sendLeftovers();
  setInterval(poll, POLL_BUSY / 2);
  addEventListener("hashchange", reporting(route));
  await route();
})();
