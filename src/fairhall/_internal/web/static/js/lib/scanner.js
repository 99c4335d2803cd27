// A barcode scanner is a keyboard: digits, then Enter. Letters are therefore free to be shortcuts.

import { sentenceOf } from "./api.js";
import { button, h } from "./dom.js";
import { field } from "./forms.js";

/**
 * A button that a letter also presses, unless the letter is being typed into a form.
 * @param {string} label @param {string} letter @param {() => unknown} action @param {Record<string, unknown>} [attributes]
 */
export function shortcut(label, letter, action, attributes = {}) {
  const element = button([label, h("kbd", { "aria-hidden": true }, letter)], action, {
    "aria-keyshortcuts": letter,
    ...attributes,
  });
  element.classList.add("shortcut");
  return element;
}

/** @param {KeyboardEvent} event @param {ParentNode} scope */
export function pressShortcut(event, scope) {
  if (event.ctrlKey || event.altKey || event.metaKey || event.repeat || !/^[a-z]$/i.test(event.key)) return;
  event.preventDefault();
  const pressed = scope.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`);
  if (pressed instanceof HTMLElement) pressed.click();
}

/** Anything longer than an account number is a bearer secret. @param {Event} event */
export function maskControlNumber({ target }) {
  if (target instanceof HTMLInputElement)
    target.classList.toggle("masked", target.value.replace(/\D/g, "").length > 10);
}

/**
 * The box that takes every scan, wherever on the screen the focus was.
 * @param {string} label
 * @param {(number: string) => Promise<unknown>} scanned
 */
export function scanBox(label, scanned) {
  const entry = field(label, "number", {
    inputmode: "numeric",
    autofocus: true,
    hint: "Press Enter to look it up.",
    oninput: maskControlNumber,
  });
  const input = /** @type {HTMLInputElement} */ (entry.querySelector("input"));
  const error = h("p", { class: "error", role: "alert" });
  const element = h("form", { class: "stack" }, entry, error);

  /** @param {string} number */
  async function scan(number) {
    input.value = error.textContent = "";
    input.classList.remove("masked");
    await scanned(number).catch((refusal) => (error.textContent = sentenceOf(refusal)));
  }

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    scan(input.value);
  });

  document.addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || !input.isConnected) return;
    const typing = event.target instanceof HTMLInputElement && event.target.type !== "radio";
    if (/^\d$/.test(event.key) && !typing) input.focus();
    if (event.target === input) pressShortcut(event, document);
  });

  return { element, scan, focus: () => input.focus(), clear: () => (error.textContent = "") };
}
