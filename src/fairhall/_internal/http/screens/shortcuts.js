// Letters that press buttons. A letter in the middle of a scan presses nothing.

import { button, h } from "./dom.js";
import { ifPressedAlone } from "./paper/scans.js";

/** @param {string} label @param {string} letter @param {() => unknown} action @param {Record<string, unknown>} [attributes] */
export function shortcut(label, letter, action, attributes = {}) {
  const element = button([label, h("kbd", { "aria-hidden": true }, letter)], action, {
    "aria-keyshortcuts": letter,
    ...attributes,
  });
  element.classList.add("shortcut");
  return element;
}

/** @param {KeyboardEvent} event */
export function isLetter({ ctrlKey, altKey, metaKey, repeat, key }) {
  return !(ctrlKey || altKey || metaKey || repeat) && /^[a-z]$/i.test(key);
}

/** The button is the one that showed when the key went down. @param {KeyboardEvent} event @param {ParentNode} scope */
export function pressShortcut(event, scope) {
  const pressed = isLetter(event) && scope.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`);
  if (pressed instanceof HTMLElement) ifPressedAlone(() => pressed.isConnected && pressed.click());
}
