// What changed, and the switches of the grader.

import { byId, figures, make, redraw, sentences } from "./dom.js";

const SORTS = { added: "Added", removed: "Removed", changed: "Changed", moved: "Moved" };

function values({ before, after }) {
  return [before && make("del", before), before && after && make("span.soft", " → "), after && make("ins", after)];
}

function changes(edits) {
  const row = (line) => make("li.edit", make("span.soft", `${SORTS[line.sort]} ${line.place}`), make("span", values(line)));
  const file = ({ path, change, lines }) =>
    make("ul.card.rows", make("li.file", make("code", path), make("span.tag", change)), lines.map(row));
  const nothing = make("p.note.warn", "Nothing has changed that a check could hold. If you did not save, start over.");
  return [make("h2", "What changed"), ...(edits.length ? edits.map(file) : [nothing])];
}

export function drawSurvey({ review }) {
  redraw(byId("survey"), review?.edits, () => (review ? changes(review.edits) : []));
}

function switchRow({ id, part, path, words, line, pictures }, order) {
  const input = Object.assign(make("input"), { type: "checkbox", role: "switch", id: `switch-${id}` });
  input.onchange = () => order("switch", { id, is_on: input.checked });
  const text = part === "noise"
    ? [line ? make("p", line.place, " ", values(line)) : make("p", "The whole file"), make("p.soft.small", words)]
    : [make("p", words), figures(pictures)];
  return make("label.switch", input, make("div", text), make("code.soft", path));
}

function choiceRow({ id, question }, order) {
  const input = Object.assign(make("input"), { type: "checkbox", role: "switch", id: `choice-${id}` });
  input.onchange = () => order("choose", { id, pinned: input.checked });
  return make("label.switch", input, make("div", make("p", question)), make("code.soft", id));
}

function group(title, explanation, rows, isOpen) {
  if (!rows.length) return make("div.none", make("h2", title), make("span.soft.small", "None."));
  const head = make("summary", make("h2", title), make("span.tag", String(rows.length)), make("span.soft.small", explanation));
  return Object.assign(make("details.part", head, make("div.card.rows", rows)), { open: isOpen, id: title.toLowerCase() });
}

export function drawReview({ review, prompt }, order) {
  const switches = review.switches.map(({ is_on, ...own }, id) => ({ id, ...own }));
  redraw(byId("review"), [review.edits, switches, review.choices], () => {
    const rows = (part) => switches.filter((own) => own.part === part).map((own) => switchRow(own, order));
    const [guards, noise] = [rows("guard"), rows("noise")];
    return [
      make("div.group", changes(review.edits)),
      group("Choices", "One demonstration cannot tell. An answer drafts the checks anew.", review.choices.map((own) => choiceRow(own, order)), true),
      group("Checks", "The edit is there.", rows("check"), true),
      group("Guards", "Nothing else was harmed.", guards, guards.length <= 8),
      group("Noise", "It changed too, and is not checked unless you switch it on.", noise, noise.length <= 8),
    ];
  });
  review.switches.forEach(({ is_on }, id) => (byId(`switch-${id}`).checked = is_on));
  review.choices.forEach(({ id, pinned }) => (byId(`choice-${id}`).checked = pinned));

  byId("asked").textContent = prompt;
  redraw(byId("notes"), [review.notes, review.is_calibrated], () => [
    review.is_calibrated && make("p.note", "Calibrated: your steps were replayed from the seed, and whatever came out differently is noise."),
    ...review.notes.map((note) => make("p.note.warn", note)),
  ]);
  byId("validity").textContent = review.objection ? sentences(review.objection) : "As it stands, the seed fails and your result passes.";
  byId("validity").className = `note ${review.objection ? "bad" : "good"}`;
  byId("export").disabled = Boolean(review.objection);
}
