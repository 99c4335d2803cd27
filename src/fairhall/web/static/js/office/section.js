import { tellRefusal } from "../lib/dialog.js";
import { button, deafen, h, oneAtATime, table } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/**
 * What each part of the Office is given. `change` makes a button that does something and then draws
 * the part again. For an auditor it makes nothing.
 * @typedef {object} Office
 * @property {import("../lib/api.js").Api} api
 * @property {(label: string, action: () => Promise<unknown>, attributes?: Record<string, unknown>) => HTMLElement | null} change
 */

/** @param {import("../lib/api.js").Api} api @param {boolean} mayChange @param {() => unknown} redraw @returns {Office} */
export function office(api, mayChange, redraw) {
  // A switch is redrawn as its opposite, where the second half of a double tap would undo the first.
  /** @param {() => Promise<unknown>} action */
  const guarded = (action) => oneAtATime(() => action().catch(tellRefusal).then(deafen).then(redraw));
  return {
    api,
    change: (label, action, attributes = {}) => (mayChange ? button(label, guarded(action), attributes) : null),
  };
}

/** @param {Child} title @param {Child} tool @param {string[]} headings @param {Child[][]} rows @param {string} whenEmpty */
export function section(title, tool, headings, rows, whenEmpty) {
  const list = rows.length
    ? h("div", { class: "scroll" }, table(headings, rows))
    : h("p", { class: "empty" }, whenEmpty);
  return h(
    "section",
    { class: "panel stack" },
    h("div", { class: "row spread" }, h("h2", { class: "row" }, title), tool),
    list,
  );
}

/** @param {boolean} on @param {string} yes @param {string} no */
export function tag(on, yes, no) {
  return h("span", { class: `tag ${on ? "on" : "off"}` }, on ? yes : no);
}

/** @param {...Child} buttons */
export function tools(...buttons) {
  return h("div", { class: "buttons" }, ...buttons);
}
