// A barcode scanner is a keyboard: digits, then Enter. Letters are therefore free to be shortcuts.

import { sentenceOf } from "./api.js";
import { button, h } from "./dom.js";
import { field } from "./forms.js";

/**
 * A button that a letter also presses, while the scan box has the focus.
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

/**
 * The box that takes every scan, wherever on the screen the focus was.
 * @param {string} label
 * @param {(number: string) => Promise<unknown>} scanned
 */
export function scanBox(label, scanned) {
  const entry = field(label, "number", { inputmode: "numeric", autofocus: true, hint: "Press Enter to look it up." });
  const input = /** @type {HTMLInputElement} */ (entry.querySelector("input"));
  const error = h("p", { class: "error", role: "alert" });
  const element = h("form", { class: "stack" }, entry, error);

  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    const number = input.value;
    input.value = error.textContent = ""; // A control number does not stay on the screen.
    await scanned(number).catch((refusal) => (error.textContent = sentenceOf(refusal)));
  });

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || document.querySelector("dialog[open]")) return;
    if (/^\d$/.test(event.key) && !(event.target instanceof HTMLInputElement)) input.focus();
    if (/^[a-z]$/i.test(event.key) && event.target === input) {
      event.preventDefault();
      error.textContent = "";
      const pressed = document.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`);
      if (pressed instanceof HTMLElement) pressed.click();
    }
  });

  return { element, focus: () => input.focus() };
}
