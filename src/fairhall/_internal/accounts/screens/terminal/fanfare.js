import { modal } from "../../../http/screens/forms/dialog.js";
import { button } from "../../../http/screens/dom.js";

/**
 * A message across the screen that waits to be touched, anywhere on it.
 * @param {string} headline
 * @param {import("../../../http/screens/dom.js").Child} detail
 * @param {string} instruction
 * @param {string} [style] "plain" for news that is not a win.
 */
export function fanfare(headline, detail, instruction, style = "") {
  return modal(
    headline,
    (close) => {
      const touch = button(instruction, close, { class: style ? "large" : "primary large" });
      queueMicrotask(() => touch.parentElement?.addEventListener("click", close));
      return [detail, touch];
    },
    { style: `fanfare ${style}` },
  );
}
