// What the Office prints on ordinary paper.

import { h } from "../../http/screens/dom.js";
import { isDemo, operatorName } from "../../http/screens/page.js";

/**
 * Each starts a new page.
 * @param {string} title
 * @param {{landscape?: boolean, operator?: string | null}} options An invoice keeps the name that it was issued under.
 * @param {...import("../../http/screens/dom.js").Child} content
 */
export function letterhead(title, { landscape = false, operator = operatorName }, ...content) {
  return h(
    "div",
    { class: landscape ? "sheet" : "sheet upright" },
    operator && h("p", { class: "operator" }, operator),
    h("h1", {}, title, isDemo && " (demo: play money)"),
    ...content,
  );
}
