// Building the page. Text only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

/** An element from "tag.class.class" and its children. Children that are false or null are left out. */
export function make(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

const drawn = new WeakMap();

/** Fills `element` only when `data` has changed, so that focus and scrolling survive. Says whether it did. */
export function redraw(element, data, children) {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return false;
  drawn.set(element, key);
  fill(element, children());
  return true;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function sentences({ message, next_step }) {
  const cause = /^\S*[./]/.test(message) ? message : message.charAt(0).toUpperCase() + message.slice(1);
  return `${cause.replace(/\.$/, "")}. ${next_step}`;
}

/** A question in a dialog. Gives the text of `field`, true without one, or null if it is cancelled. */
export function ask({ title, words, yes, field }) {
  const dialog = byId("ask");
  const input = field && dialog.querySelector(field);
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("p").textContent = words;
  for (const other of dialog.querySelectorAll("textarea, input")) {
    other.hidden = other !== input;
    other.value = "";
  }
  byId("ask-yes").textContent = yes;
  byId("ask-yes").onclick = () => dialog.close("yes");
  byId("ask-no").onclick = () => dialog.close();
  dialog.querySelector("input").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    dialog.close("yes");
  };
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" ? (input?.value ?? true) : null);
  });
}

/** What a check of a picture or a sound expects, what it found or would refuse, and their difference. */
export function figures(pictures) {
  if (!pictures) return null;
  const { expected, found, difference, refused } = pictures;
  const figure = (src, caption) => make("figure", Object.assign(make("img"), { src, alt: "" }), make("figcaption", caption));
  return make("div.pictures", figure(expected, "Expected"), figure(found, refused ? `Fails: ${refused}` : "Found"), figure(difference, "Difference"));
}
