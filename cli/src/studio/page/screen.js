// The live screen: patches in, gestures out.

import { byId } from "./dom.js";

const BUTTONS = ["left", "middle", "right"];
const NOTCH_PIXELS = 100;
const UNSENT_KEYS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "OS", "CapsLock", "NumLock", "Fn", "Dead", "Process", "Compose", "Unidentified"];
const IS_MAC = navigator.platform.startsWith("Mac");

export const PASTE_KEYS = IS_MAC ? "⌘⇧V" : "Ctrl+Shift+V";

const canvas = byId("screen");
const keys = byId("keys");
let painting = Promise.resolve();

export function resize(width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** Patches are decoded side by side, and drawn in their order. */
export function paint(buffer) {
  const corner = new DataView(buffer);
  const decoded = createImageBitmap(new Blob([new Uint8Array(buffer, 4)], { type: "image/png" }));
  painting = Promise.all([decoded, painting]).then(([image]) => {
    canvas.getContext("2d", { alpha: false }).drawImage(image, corner.getUint16(0, true), corner.getUint16(2, true));
    image.close();
  }).catch(() => {});
}

export const focus = () => keys.focus({ preventScroll: true });

function point(event) {
  const box = canvas.getBoundingClientRect();
  const along = (offset, shown, whole) => Math.min(whole - 1, Math.max(0, Math.floor((offset * whole) / shown)));
  return [along(event.clientX - box.left, box.width, canvas.width), along(event.clientY - box.top, box.height, canvas.height)];
}

/** A Mac's Command key does what Control does on the computer. */
function modifiers(event) {
  const held = { Control: event.ctrlKey || (IS_MAC && event.metaKey), Alt: event.altKey, Shift: event.shiftKey, Meta: !IS_MAC && event.metaKey };
  return Object.keys(held).filter((name) => held[name]);
}

function attachMouse(send) {
  let pressedAt = null;
  const release = (at) => {
    if (pressedAt) send("up", { at });
    pressedAt = null;
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (!BUTTONS[event.button]) return;
    focus();
    canvas.setPointerCapture(event.pointerId);
    pressedAt = point(event);
    send("down", { at: pressedAt, button: BUTTONS[event.button], modifiers: modifiers(event) });
  });
  canvas.addEventListener("pointermove", (event) => {
    pressedAt &&= point(event);
    send("move", { at: point(event) });
  });
  canvas.addEventListener("pointerup", (event) => release(point(event)));
  canvas.addEventListener("lostpointercapture", () => release(pressedAt));
  for (const name of ["mousedown", "contextmenu", "auxclick"]) canvas.addEventListener(name, (event) => event.preventDefault());

  // A touchpad sends many small amounts, and the computer knows only whole notches.
  const owed = { deltaY: 0, deltaX: 0 };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const unit = [NOTCH_PIXELS, 3, 1][event.deltaMode];
    for (const [axis, back, forth] of [["deltaY", "up", "down"], ["deltaX", "left", "right"]]) {
      owed[axis] += event[axis] / unit;
      const notches = Math.sign(owed[axis]) * Math.round(Math.abs(owed[axis]));
      if (!notches) continue;
      owed[axis] = 0;
      send("scroll", { at: point(event), direction: notches < 0 ? back : forth, amount: Math.min(Math.abs(notches), 1000), modifiers: modifiers(event) });
    }
  }, { passive: false });
}

function attachKeyboard(send) {
  let wantsPaste = false;
  keys.addEventListener("keydown", (event) => {
    if (event.isComposing || UNSENT_KEYS.includes(event.key)) return;
    const held = modifiers(event);
    const isCharacter = [...event.key].length === 1;
    const isShortcut = held.some((name) => name !== "Shift" && !(IS_MAC && name === "Alt")) && !event.getModifierState("AltGraph");
    // Characters come as input, which also gives those of dead keys and input methods.
    if (isCharacter && !isShortcut) return;
    // A shortcut goes by its Latin letter on any layout.
    const letter = /^Key([A-Z])$/.exec(event.code)?.[1];
    const key = isCharacter ? (letter && event.key > "~" ? letter : event.key).toLowerCase() : event.key;
    wantsPaste = key === "v" && held.join() === "Control,Shift";
    if (wantsPaste) return;
    event.preventDefault();
    if (key === "Escape" && held.join() === "Shift") return byId("paste").focus();
    send("key", { keys: [...held, key] });
  });
  const flush = (event) => {
    if (event.isComposing || !keys.value) return;
    send("text", { text: keys.value });
    keys.value = "";
  };
  keys.addEventListener("input", flush);
  keys.addEventListener("compositionend", flush);
  // A middle click pastes too, and must not put this machine's selection into a recording.
  keys.addEventListener("paste", (event) => {
    event.preventDefault();
    if (wantsPaste) send("text", { text: event.clipboardData.getData("text/plain") });
    wantsPaste = false;
  });
}

export function attach(send) {
  attachMouse(send);
  attachKeyboard(send);
}
