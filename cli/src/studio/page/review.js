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

function settingField(check, { label, text }, order) {
  const input = Object.assign(make("input"), { value: text, spellcheck: false });
  input.onchange = () => order("revise", { revision: "set", check, label, text: input.value });
  return make("label.setting", label, input);
}

function partRow({ id, description, weight }, order) {
  const name = Object.assign(make("input"), { value: description, ariaLabel: "The name of the part" });
  const share = Object.assign(make("input"), { type: "number", value: weight, min: 0, step: "any" });
  name.onchange = share.onchange = () => order("revise", { revision: "part", id, description: name.value, weight: Number(share.value) });
  return make("div.weighed", name, make("label.setting", "weight", share));
}

function drawTrial(trial, order) {
  const keep = (is_right, words) => Object.assign(make("button.link", words), { onclick: () => order("keep_trial", { is_right }) });
  const hasPassed = trial?.result === "passed";
  redraw(byId("trial"), trial, () => trial && [
    make(hasPassed ? "p.note.good" : "p.note.bad", `Your try ${trial.result === "undecided" ? "could not be graded" : `${trial.result}, with a score of ${+trial.score.toFixed(2)}`}.`),
    ...trial.failures.map((line) => make("p.soft.small", line)),
    make("p.small", hasPassed ? keep(false, "It should have failed") : keep(true, "It should have passed")),
  ]);
  byId("trial").hidden = !trial;
}

function wayRow({ folder, is_right }, order) {
  const title = `Forget ${folder}`;
  const forget = Object.assign(make("button.quiet", "×"), { title, ariaLabel: title, onclick: () => order("forget", { folder }) });
  return make("li", make("span.small", is_right ? "Another right way " : "A wrong way ", make("code.soft", folder)), forget);
}

function switchRow({ id, part, path, words, line, pictures, settings, check }, order) {
  const input = Object.assign(make("input"), { type: "checkbox", role: "switch", id: `switch-${id}` });
  input.onchange = () => order("switch", { id, is_on: input.checked });
  const text = part === "noise"
    ? [line ? make("p", line.place, " ", values(line)) : make("p", "The whole file"), make("p.soft.small", words)]
    : [make("p", words), figures(pictures)];
  const row = make("label.switch", input, make("div", text), make("code.soft", path));
  return settings.length ? make("div", row, make("div.settings", settings.map((own) => settingField(check, own, order)))) : row;
}

function choiceRow({ id, question }, order) {
  const input = Object.assign(make("input"), { type: "checkbox", role: "switch", id: `choice-${id}` });
  input.onchange = () => order("choose", { id, pinned: input.checked });
  return make("label.switch", input, make("div", make("p", question)), make("code.soft", id));
}

function group(title, explanation, rows, isOpen, id = title.toLowerCase()) {
  if (!rows.length) return make("div.none", make("h2", title), make("span.soft.small", "None."));
  const head = make("summary", make("h2", title), make("span.tag", String(rows.length)), make("span.soft.small", explanation));
  return Object.assign(make("details.part", head, make("div.card.rows", rows)), { open: isOpen, id });
}

export function drawReview({ review, prompt, tasks, current, ways, trial }, order) {
  redraw(byId("task"), tasks, () => tasks.map((own, at) => new Option(`${at + 1}. ${own || "No prompt yet"}`)));
  byId("task").selectedIndex = current;
  byId("task-field").hidden = tasks.length < 2;
  redraw(byId("ways"), ways, () => ways.map((own) => wayRow(own, order)));
  byId("ways").hidden = !ways.length;
  drawTrial(trial, order);
  const switches = review.switches.map(({ is_on, check, ...own }, id) => ({ id, ...own, check: own.settings.length && check }));
  redraw(byId("review"), [review.edits, switches, review.choices, review.parts], () => {
    const rows = (part) => switches.filter((own) => own.part === part).map((own) => switchRow(own, order));
    const [guards, noise] = [rows("guard"), rows("noise")];
    return [
      make("div.group", changes(review.edits)),
      group("Choices", "One demonstration cannot tell. An answer drafts the checks anew.", review.choices.map((own) => choiceRow(own, order)), true),
      group("Checks", "The edit is there.", rows("check"), true),
      group("Parts", "The score is the weighted share of those that are done.", review.parts.map((own) => partRow(own, order)), review.parts.length > 1),
      group("Guards", "Nothing else was harmed.", guards, guards.length <= 8),
      group("Not checked", "These changed too. Switch one on to check it.", noise, noise.length <= 8, "noise"),
    ];
  });
  review.switches.forEach(({ is_on }, id) => (byId(`switch-${id}`).checked = is_on));
  review.choices.forEach(({ id, pinned }) => (byId(`choice-${id}`).checked = pinned));

  byId("asked").textContent = prompt;
  redraw(byId("notes"), [review.notes, review.is_calibrated], () => [
    review.is_calibrated && make("p.note", "Calibrated: your steps were replayed from the seed, and whatever came out differently is not checked."),
    ...review.notes.map((note) => make("p.note.warn", note)),
  ]);
  byId("validity").textContent = review.objection ? sentences(review.objection) : "As it stands, the seed fails and your result passes.";
  byId("validity").className = `note ${review.objection ? "bad" : "good"}`;
  byId("export").disabled = Boolean(review.objection);
}
