// The proofs, and where the bundle is.

import { byId, counted, figures, fill, make, redraw, sentences } from "./dom.js";
import { drawSlots } from "./slots.js";

function proofParts({ is_proven, task, reasons, scores, groups, not_tried }, order) {
  const score = ({ figure, label, is_met }) => make(is_met ? "li.card" : "li.card.missed", make("strong", figure), make("span", label));
  const allow = (id, what) => Object.assign(make("button.link.small", "Allow this in the task"), {
    onclick: () => order("revise", { revision: "leave_free", id, question: `Must this fail? ${what}` }),
  });
  const attempt = ({ what, outcome, tone, details, pictures, choice }) => make(
    "li.attempt",
    make(`span.tag.${tone}`, outcome),
    make("div", what, details.map((line) => make("p.soft.small", line)), figures(pictures), order && choice && allow(choice, what)),
  );
  const group = ({ title, is_open, attempts }) => Object.assign(
    make("details.part", make("summary", make("h2", title), make("span.tag", String(attempts.length))), make("ul.card.rows", attempts.map(attempt))),
    { open: is_open },
  );
  const words = is_proven
    ? `The grader of ${task} passed every right attempt and failed every wrong one.`
    : `The bundle is written, but do not rely on ${task} yet. Change it in the review, or show it another way.`;
  return [
    verdict(is_proven, words),
    reasons.length > 0 && make("div.group", reasons.map((reason) => make("p.note.bad", reason))),
    make("ul.scores", scores.map(score)),
    ...groups.map(group),
    not_tried.length > 0 && make("div.group", make("h2", "Not tried"), not_tried.map((line) => make("p.soft.small", line))),
  ];
}

function verdict(isProven, words) {
  const seal = make(isProven ? "span.seal.good" : "span.seal.bad", isProven ? "✓" : "!");
  return make("div.verdict", seal, make("div", make("h2", isProven ? "Proven" : "Not proven"), make("p.soft", words)));
}

export function drawOutcome({ outcome }, order) {
  const { proofs, current, obstacle, bundle, command, notes } = outcome;
  drawSlots(outcome, order);
  const parts = () => (obstacle ? [verdict(false, sentences(obstacle))] : proofs.flatMap((own) => proofParts(own, own.task === current && order)));
  if (!redraw(byId("outcome"), outcome, parts)) return;
  byId("bundle").textContent = bundle;
  byId("command").textContent = command;
  const details = byId("export-notes");
  details.hidden = !notes.length;
  details.querySelector("summary").textContent = `${counted(notes.length, "note")} from the export`;
  fill(details.querySelector("ul"), notes.map((note) => make("li", note)));
}
