import { modal } from "../forms/dialog.js";
import { h } from "../dom.js";
import { asCopy, clearPrinter, print } from "./paper.js";
import { pressShortcut, shortcut } from "../shortcuts.js";

/**
 * The dialog that says what cash changes hands, beside its paper. Only a letter or a touch ends it:
 * the focus is on no button, so a stray Enter or the next scan does nothing.
 * @param {string} title
 * @param {import("../dom.js").Child} preview
 * @param {(close: () => void) => import("../dom.js").Child[]} advice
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

/**
 * A receipt that holds no secret. Only the first print of a request that is still in hand is not marked as a copy.
 * @param {string} title
 * @param {() => HTMLElement} sheet
 * @param {import("../dom.js").Child} cash What changes hands.
 * @param {import("../pending.js").Pending | null} pending Null when the receipt is being looked at again.
 */
export function receiptDialog(title, sheet, cash, pending) {
  const printIt = () => print(pending?.claimPrinting() ? sheet() : asCopy(sheet()));
  return printout(title, pending ? sheet() : asCopy(sheet()), (close) => [
    pending ? cash : h("p", { class: "note" }, "This is a copy. No cash changes hands."),
    h(
      "div",
      { class: "buttons" },
      shortcut("Print receipt", "P", printIt),
      shortcut("Done", "D", close, { class: "primary" }),
    ),
  ]);
}

/** @param {string} label @param {string} figure */
export function bigFigure(label, figure) {
  return h("div", {}, h("p", { class: "label" }, label), h("p", { class: "figure" }, figure));
}
