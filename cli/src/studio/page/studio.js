// The page shows the view that the session sends, and sends back orders. It keeps no state of its own.

import { ask, byId, make, redraw, sentences } from "./dom.js";
import { drawOutcome } from "./outcome.js";
import { drawReview, drawSurvey } from "./review.js";
import * as screen from "./screen.js";

const PHASES = ["setup", "record", "prompt", "review", "done"];
// For each reason to be at the seed: the heading, what to do, and the button that ends it.
const PURPOSES = {
  first: ["Do the task once", "Work as the agent should, and save. If you slip, delete that step from the list.", "Mark the end"],
  task: ["Do the next task", "This is the same seed. Do another task, and save.", "Mark the end"],
  right: ["Show another right way", "Do the task in another way that should also pass, and save.", "This should pass"],
  wrong: ["Show a wrong way", "Make a mistake that an agent could make, and save.", "This should fail"],
  try: ["Try the task", "Do it well or badly, and save. Then you will see its grade.", "Grade it"],
};
const RECONNECT_MS = 1000;

let socket;
let view;
let uploadError = null;

function order(name, fields) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ order: name, ...fields }));
}

const gesture = (name, fields) => order("input", { gesture: name, ...fields });

function connect() {
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => (typeof data === "string" ? draw(JSON.parse(data)) : screen.paint(data));
  socket.onclose = () => {
    const kept = view ? `Its terminal says what is kept in ${view.folder}.` : "";
    drawBusy({ title: "The studio has ended, or is out of reach", progress: kept }, true);
    setTimeout(connect, RECONNECT_MS);
  };
}

function drawBusy(busy, isGone = false) {
  byId("busy").hidden = !busy;
  byId("busy").classList.toggle("gone", isGone);
  byId("busy-title").textContent = busy?.title ?? "";
  byId("busy-progress").textContent = busy?.progress ?? "";
  byId("panel").inert = byId("start-over").disabled = Boolean(busy);
}

function drawError() {
  const error = uploadError ?? view.error;
  byId("error").hidden = !error;
  byId("error").firstChild.textContent = error ? sentences(error) : "";
}

function drawSetup({ files, opened, has_window }) {
  const row = (path) => {
    const remove = Object.assign(make("button.quiet", "×"), { title: `Remove ${path}`, ariaLabel: `Remove ${path}` });
    remove.onclick = async () => {
      const question = { title: "Remove this file?", words: `${path} is deleted from the computer's home.`, yes: "Remove" };
      if (await ask(question)) order("remove", { path });
    };
    return make("li", make("code", path), remove);
  };
  redraw(byId("files"), files, () => files.map(row));
  redraw(byId("open"), files, () => [new Option("No file", ""), ...files.map((path) => new Option(path, path))]);
  byId("open").value = opened ?? "";
  byId("files").hidden = byId("open-field").hidden = !files.length;
  byId("closed").hidden = has_window;
  // The only way on from a computer that has died.
  byId("start-over").hidden = !["device_unavailable", "timeout"].includes(view.error?.code);
}

function stepRow(step, number) {
  const button = (name, title) => Object.assign(make(`button.quiet.${name}`), { title, ariaLabel: title, onclick: () => order(name, { number }) });
  return make("li", make("span", step), button("redo_from", `Redo from step ${number}`), button("delete_step", `Delete step ${number}`));
}

function drawRecording({ steps, sign_in, seems_unsaved, has_window, purpose, prompt }) {
  [byId("record-title").textContent, byId("record-words").textContent, byId("mark-end").textContent] = PURPOSES[purpose ?? "first"];
  Object.assign(byId("record-prompt"), { textContent: prompt, hidden: !purpose || purpose === "task" });
  byId("cancel-attempt").hidden = !purpose;
  byId("start-over").hidden = Boolean(purpose);
  if (redraw(byId("steps"), steps, () => steps.map((step, at) => stepRow(step, at + 1)))) {
    byId("steps").lastChild?.scrollIntoView({ block: "nearest" });
  }
  const isPaused = sign_in === "paused";
  byId("no-steps").hidden = steps.length > 0;
  byId("paused").hidden = byId("resume").hidden = !isPaused;
  byId("pause").hidden = sign_in !== "none" || Boolean(purpose);
  byId("mark-end").hidden = byId("finishing").hidden = isPaused;
  byId("mark-end").disabled = !steps.length;
  byId("unsaved").hidden = !seems_unsaved;
  byId("quit").hidden = has_window;
}

function drawPrompt({ prompt, name, take, current, has_end_screen }, isNew) {
  drawSurvey(view);
  byId("first-task").hidden = current === 0;
  byId("ended").hidden = !has_end_screen;
  if (has_end_screen && !byId("end-screen").src.endsWith(`=${take}`)) byId("end-screen").src = `end.png?take=${take}`;
  if (isNew) [byId("prompt").value, byId("name").value] = [prompt, name];
}

function drawBar() {
  const recording = view.sign_in === "paused" ? ["Paused", "warn"] : ["Recording", "bad live"];
  const [words, tone] = view.phase === "record" ? recording : ["Not recording", ""];
  Object.assign(byId("status"), { textContent: words, className: `tag ${tone}` });
  byId("keyboard-hint").textContent = document.activeElement === byId("keys")
    ? `Your keys go to ${view.application}. ${screen.PASTE_KEYS} pastes from your own clipboard.`
    : "Click the screen to use your keyboard there.";
}

function draw(next) {
  const [isNew, wasBusy] = [view?.phase !== next.phase, Boolean(view?.busy)];
  view = next;
  document.title = `${view.application} · deskcap studio`;
  document.body.dataset.phase = view.phase;
  for (const part of document.querySelectorAll("[data-in]")) part.hidden = !part.dataset.in.split(" ").includes(view.phase);
  for (const part of document.querySelectorAll("[data-application]")) part.textContent = view.application;
  [...byId("phases").children].forEach((item, at) => {
    item.classList.toggle("done", at < PHASES.indexOf(view.phase));
    item.ariaCurrent = PHASES[at] === view.phase ? "step" : null;
  });
  screen.resize(view.width, view.height);
  drawBusy(view.busy);
  drawError();
  drawBar();
  ({ setup: drawSetup, record: drawRecording, prompt: drawPrompt, review: () => drawReview(view, order), done: () => drawOutcome(view, order) })[view.phase](view, isNew);
  if ((isNew || wasBusy) && !view.busy) view.phase === "prompt" ? byId("prompt").focus() : screen.focus();
}

async function upload(files) {
  const folder = byId("folder").value.trim().replace(/^~?\/+|^~$|\/+$/g, "");
  uploadError = null;
  for (const file of files) {
    byId("choose").textContent = `Uploading ${file.name}…`;
    byId("mark-seed").disabled = true;
    const path = [folder, file.webkitRelativePath || file.name].filter(Boolean).join("/");
    try {
      const answer = await fetch(`upload?${new URLSearchParams({ path })}`, { method: "POST", body: file });
      if (answer.ok) continue;
      const { error } = await answer.json();
      uploadError = { message: error.message, next_step: error.hint };
    } catch {
      uploadError = { message: `${file.name} could not be uploaded`, next_step: "A file may have up to 64 MiB. For a folder, use the button." };
    }
  }
  byId("choose").textContent = "Upload files";
  byId("mark-seed").disabled = false;
  drawError();
}

async function sendAsked(question, send) {
  const answer = await ask(question);
  if (answer) send(answer);
  screen.focus();
}

function finishWith(finish) {
  gesture("finish", finish);
  order("mark_end", { even_unsaved: true });
}

const CLICKS = {
  "give-answer": () => (byId("answer").value.trim() ? finishWith({ status: "done", answer: byId("answer").value }) : byId("answer").focus()),
  infeasible: () => finishWith({ status: "infeasible" }),
  choose: () => byId("upload").click(),
  "choose-folder": () => byId("upload-folder").click(),
  "show-right": () => order("attempt", { purpose: "right" }),
  "show-wrong": () => order("attempt", { purpose: "wrong" }),
  try: () => order("attempt", { purpose: "try" }),
  "add-task": () => order("attempt", { purpose: "task" }),
  "cancel-attempt": () => order("cancel_attempt"),
  "first-task": () => order("select", { task: 0 }),
  relaunch: () => order("relaunch"),
  "mark-seed": () => order("mark_seed"),
  pause: () => order("pause"),
  resume: () => order("resume"),
  "mark-end": () => order("mark_end", { even_unsaved: false }),
  "end-anyway": () => order("mark_end", { even_unsaved: true }),
  draft: () => order("draft", { prompt: byId("prompt").value, name: byId("name").value }),
  export: () => order("export", { harbor: byId("target").value === "harbor" }),
  "edit-prompt": () => order("back"),
  back: () => order("back"),
  dismiss: () => {
    uploadError = null;
    order("dismiss");
  },
  paste: () => sendAsked(
    { title: "Paste text", words: "It is typed into the application, at its cursor.", yes: "Type it", field: "textarea" },
    (text) => gesture("text", { text }),
  ),
  shortcut: () => sendAsked(
    { title: "Send a shortcut", words: "For those that your browser keeps to itself, such as Ctrl+N, Ctrl+T and Ctrl+W.", yes: "Send", field: "input" },
    (chord) => gesture("key", { keys: [chord] }),
  ),
  "start-over": () => sendAsked(
    { title: "Start over?", words: "You go back to setting up, with the seed's files. This demonstration stays on disk.", yes: "Start over" },
    () => order("start_over"),
  ),
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).onclick = action;

byId("open").onchange = ({ target }) => order("open", { path: target.value || null });
byId("task").onchange = ({ target }) => order("select", { task: target.selectedIndex });
byId("upload").onchange = byId("upload-folder").onchange = ({ target }) => upload([...target.files]).then(() => (target.value = ""));
byId("prompt").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) CLICKS.draft();
};
byId("keys").onfocus = byId("keys").onblur = () => view && drawBar();
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", name === "dragover");
    if (name === "drop" && view.phase === "setup") upload([...event.dataTransfer.files]);
  });
}
// Ctrl+W, meant for the application, would close the tab.
addEventListener("beforeunload", (event) => {
  if (document.activeElement === byId("keys") && socket.readyState === WebSocket.OPEN) event.preventDefault();
});

screen.attach(gesture);
connect();
