// What varies between the variants of the exported task.

import { byId, make, redraw } from "./dom.js";

const KINDS = ["name", "date", "time", "amount", "email", "file", "word", "phrase", "target"];

const control = (tag, ariaLabel, fields) => Object.assign(make(tag), { ariaLabel }, fields);
const pieces = (text, mark) => text.split(mark).map((own) => own.trim()).filter(Boolean);

function slotRow({ text, kind, values = [] }) {
  const kinds = control("select", "Kind");
  kinds.append(...KINDS.map((own) => new Option(own, own, false, own === kind)));
  const given = control("input", "Values", { value: values.join("; "), placeholder: "From deskcap's library" });
  return make("div.slot", control("input", "Text", { value: text, placeholder: "A further text" }), kinds, given);
}

export function drawSlots({ variation, vary_command }, order) {
  byId("variants").hidden = !variation;
  byId("vary-command").textContent = vary_command;
  if (!variation) return;
  if (!redraw(byId("slots"), variation, () => [...variation.slots, { text: "", kind: "word" }].map(slotRow))) return;
  byId("numbers").checked = variation.numbers;
  byId("wordings").value = variation.prompts.join("\n");
  byId("screens").value = variation.screens.map((own) => own.join("x")).join("; ");
  byId("keep-slots").onclick = () => {
    const slots = [...byId("slots").children].map(({ children: [text, kind, values] }) => ({ text: text.value.trim(), kind: kind.value, values: pieces(values.value, ";") }));
    const screens = [...byId("screens").value.matchAll(/(\d{1,4})\s*[x×]\s*(\d{1,4})/g)].map((own) => own.slice(1).map(Number));
    const prompts = pieces(byId("wordings").value, "\n");
    order("keep_slots", { variation: { slots: slots.filter((own) => own.text), numbers: byId("numbers").checked, prompts, screens } });
  };
}
