// The one thing that is best done next, whatever screen is on show.

import { $, counted, element } from "./dom.js";
import { labelsOf } from "./labels.js";
import { overview } from "./service.js";

const FIRST_MODEL_AT = 50; // checked sentences
const GROWTH = 1.5; // of the checked sentences, from one model to the next

// Its screen, the words of its link, and why.
function nextStep() {
  const { counts, learnt, cut_short, task, why_not_teachable } = overview;
  const target = Math.min(counts.checked + counts.open, Math.max(FIRST_MODEL_AT, Math.ceil(GROWTH * learnt)));
  const verb = why_not_teachable ? "Train" : "Teach";
  if (cut_short) return ["model", "Start it again", `${cut_short} was cut short when the service stopped.`];
  if (!counts.documents) return ["documents", "Add documents", "Drop some files, or paste a text."];
  if (!labelsOf("entities").length && !labelsOf("records").length) return ["labels", "Name your labels", "They are the kinds of thing to find, such as person or part."];
  if (!counts.open) return ["model", "Get the facts", "Every sentence is checked or skipped."];
  if (task?.running) return ["review", "Go on checking", `${task.name} goes on meanwhile.`];
  if (counts.checked >= target) return ["model", `${verb} a model`, `It can learn from ${counted(counts.checked - learnt, "new sentence")}.`];
  return ["review", "Check sentences", `After ${target - counts.checked} more, it is time to ${verb.toLowerCase()} a model.`];
}

export function drawNextStep() {
  const [screen, action, reason] = nextStep();
  if ($("next-step").textContent === `Next: ${action}. ${reason}`) return;
  $("next-step").replaceChildren("Next: ", element("a", { href: `#${screen}` }, action), `. ${reason}`);
}
