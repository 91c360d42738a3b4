// The proof, and where the bundle is.

import { byId, counted, figures, fill, make, redraw, sentences } from "./dom.js";

function proofParts({ is_proven, task, reasons, scores, attempts }) {
  const score = ({ figure, label, is_met }) => make(is_met ? "li.card" : "li.card.missed", make("strong", figure), make("span", label));
  const attempt = ({ what, outcome, tone, details, pictures }) =>
    make("li.attempt", make(`span.tag.${tone}`, outcome), make("div", what, details.map((line) => make("p.soft.small", line)), figures(pictures)));
  const words = is_proven
    ? `The grader of ${task} was tried in the real application, on fresh computers, and was right every time.`
    : "The bundle is written, but do not rely on it yet. Change the switches in the review, or start over.";
  return [
    verdict(is_proven, words),
    reasons.length > 0 && make("div.group", reasons.map((reason) => make("p.note.bad", reason))),
    make("ul.scores", scores.map(score)),
    make("div.group", make("h2", "Each attempt"), make("ul.card.rows", attempts.map(attempt))),
  ];
}

function verdict(isProven, words) {
  const seal = make(isProven ? "span.seal.good" : "span.seal.bad", isProven ? "✓" : "!");
  return make("div.verdict", seal, make("div", make("h2", isProven ? "Proven" : "Not proven"), make("p.soft", words)));
}

export function drawOutcome({ outcome }) {
  const { proof, obstacle, bundle, command, notes } = outcome;
  if (!redraw(byId("outcome"), outcome, () => (proof ? proofParts(proof) : [verdict(false, sentences(obstacle))]))) return;
  byId("bundle").textContent = bundle;
  byId("command").textContent = command;
  const details = byId("export-notes");
  details.hidden = !notes.length;
  details.querySelector("summary").textContent = `${counted(notes.length, "note")} from the export`;
  fill(details.querySelector("ul"), notes.map((note) => make("li", note)));
}
