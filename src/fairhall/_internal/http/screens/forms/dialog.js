import { sentenceOf } from "../api.js";
import { button, h } from "../dom.js";
import { form } from "./forms.js";

/** @typedef {import("../dom.js").Child} Child */

let dialogs = 0;

/**
 * Show a modal dialog.
 * @param {string} title
 * @param {(close: () => void) => Child[]} content
 * @param {{style?: string, insistent?: boolean}} [options] Escape does not close an insistent dialog.
 * @returns {Promise<void>} When it has closed.
 */
export function modal(title, content, { style = "", insistent = false } = {}) {
  const id = `dialog-${++dialogs}`;
  const dialog = h("dialog", { class: style, "aria-labelledby": id });
  return new Promise((resolve) => {
    // All of it at once, not at the browser's next frame, by when a scanner may have begun to type.
    function close() {
      if (!dialog.isConnected) return;
      dialog.close();
      dialog.remove();
      // A dialog that opened before its screen was drawn has nothing to give the focus back to.
      if (document.activeElement === document.body)
        /** @type {HTMLElement | null} */ (document.querySelector("#screen input[autofocus]"))?.focus();
      // Chromium gives a field its focus back without its caret, and would drop the next scan.
      const focused = document.activeElement;
      if (focused instanceof HTMLInputElement) {
        focused.blur();
        focused.focus();
      }
      resolve();
    }

    // A request in flight may be moving money, so its dialog stays to show the answer.
    const held = () => insistent || dialog.querySelector("[aria-busy]") !== null;
    dialog.addEventListener("keydown", (event) => event.key === "Escape" && held() && event.preventDefault());
    dialog.addEventListener("cancel", (event) => held() && event.preventDefault());
    dialog.addEventListener("close", close);
    dialog.append(h("div", { class: "stack" }, h("h2", { id }, title), ...content(close)));
    document.body.append(dialog);
    dialog.showModal();
  });
}

/**
 * A form in a dialog.
 * @template Answer
 * @param {string} title
 * @param {Child[]} fields
 * @param {string} verb
 * @param {(value: import("./forms.js").Values) => Promise<Answer>} action
 * @param {string} [style]
 * @returns {Promise<Answer | undefined>} Nothing, if it was cancelled.
 */
export async function ask(title, fields, verb, action, style = "") {
  /** @type {Answer | undefined} */
  let answer;
  await modal(
    title,
    (close) => {
      const cancel = button("Cancel", () => element.ariaBusy || close(), { class: "quiet" });
      const element = form(
        fields,
        verb,
        async (value) => {
          answer = await action(value);
          close();
        },
        cancel,
      );
      return [element];
    },
    { style },
  );
  return answer;
}

/**
 * Ask before something that is hard to undo. The focus starts on Cancel.
 * @template Answer
 * @param {string} question @param {string} consequence @param {string} verb @param {() => Promise<Answer>} action
 */
export function askFirst(question, consequence, verb, action) {
  return ask(question, [h("p", {}, consequence)], verb, action);
}

/** @param {string} title @param {Child[]} content @param {string} [style] */
export function tell(title, content, style = "") {
  return modal(
    title,
    (close) => [...content, h("div", { class: "buttons" }, button("Close", close, { class: "primary" }))],
    { style },
  );
}

/** For an action that has no form to show its refusal in. @param {unknown} error */
export function tellRefusal(error) {
  return tell("That did not work", [h("p", { class: "error", role: "alert" }, sentenceOf(error))]);
}

/** Take every dialog away. Whatever was waiting on one is never resumed. */
export function dismissAll() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
}
