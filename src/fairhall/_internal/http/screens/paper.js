// What comes out of the receipt printer.

import { byId, fill, h, svg } from "./dom.js";
import { helpLine, isDemo } from "./page.js";

const QUIET_MODULES = 10;
const MODULE_MM = 0.25; // Two dots of a 203 dpi printer, so every bar comes out the same width.

/** @param {string} venue @param {string} title @param {...import("./dom.js").Child} content */
export function paper(venue, title, ...content) {
  return h(
    "div",
    { class: "paper" },
    isDemo && h("p", { class: "stamp" }, "DEMO: PLAY MONEY"),
    h("p", { class: "heading" }, venue),
    h("p", {}, title),
    ...content,
    h("p", { class: "fine" }, helpLine),
  );
}

/** @param {HTMLElement} sheet */
export function asCopy(sheet) {
  sheet.prepend(h("p", { class: "stamp" }, "COPY"));
  return sheet;
}

/** A control number and its barcode. @param {string} digits @param {string} modules 1 is black. */
export function controlNumber(digits, modules) {
  const width = modules.length + 2 * QUIET_MODULES;
  const attributes = {
    viewBox: `0 0 ${width} 1`,
    width: `${width * MODULE_MM}mm`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "Barcode",
  };
  const bars = [...modules.matchAll(/1+/g)].map(
    (run) => `M${run.index + QUIET_MODULES} 0h${run[0].length}v1h-${run[0].length}z`,
  );
  return [
    svg("svg", attributes, svg("path", { d: bars.join("") })),
    h("p", { class: "fine" }, "Control number", h("br"), digits.replace(/(\d{4})(?=\d)/g, "$1 ")),
  ];
}

/** What a claimant signs. @param {string} words */
export function declaration(words) {
  const blanks = ["Address", "Telephone", "Signature", "Date"].map((label) => h("p", { class: "blank" }, label));
  return [h("p", { class: "fine" }, words), ...blanks];
}

/** @param {...HTMLElement} sheets */
export function print(...sheets) {
  fill(byId("printer"), sheets);
  window.print();
}

/** Once the paper is out, its secrets leave the page. */
export function clearPrinter() {
  fill(byId("printer"));
}
