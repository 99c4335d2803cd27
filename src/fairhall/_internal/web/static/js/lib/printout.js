import { modal } from "./dialog.js";
import { h } from "./dom.js";
import { clearPrinter } from "./paper.js";
import { pressShortcut } from "./scanner.js";

/**
 * The dialog that says what cash changes hands, beside its paper. Only a letter or a touch ends it:
 * the focus is on no button, so a stray Enter or the next scan does nothing.
 * @param {string} title
 * @param {import("./dom.js").Child} preview
 * @param {(close: () => void) => import("./dom.js").Child[]} advice
 */
export async function printout(title, preview, advice) {
  await modal(
    title,
    (close) => {
      const side = h("div", { class: "stack", tabindex: -1, autofocus: true }, ...advice(close));
      const element = h("div", { class: "printout" }, preview, side);
      element.addEventListener("keydown", (event) => pressShortcut(event, element));
      return [element];
    },
    { style: "wide", insistent: true },
  );
  clearPrinter();
}

/** @param {string} label @param {string} figure */
export function bigFigure(label, figure) {
  return h("div", {}, h("p", { class: "label" }, label), h("p", { class: "figure" }, figure));
}
