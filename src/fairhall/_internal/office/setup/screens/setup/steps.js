// The frame round each step of the set-up.

import { bar, byId, h, present } from "../../../../http/screens/dom.js";

const STEPS = ["Founders", "Second factors", "Hall", "Staff", "Terminal", "Backups"];

/**
 * @param {string | null} step Null once all are done.
 * @param {string} title @param {string} advice @param {...import("../../../../http/screens/dom.js").Child} content
 */
export function show(step, title, advice, ...content) {
  const reached = step ? STEPS.indexOf(step) : STEPS.length;
  const steps = STEPS.map((name, place) =>
    h("li", { class: place <= reached && "reached", "aria-current": place === reached && "step" }, name),
  );
  const panel = h(
    "section",
    { class: "panel stack wizard" },
    h("ol", { class: "steps" }, steps),
    h("h2", {}, title),
    h("p", { class: "muted" }, advice),
    ...content,
  );
  present(
    byId("screen"),
    bar("Set up Fairhall", "Six steps to a working hall"),
    h("main", { class: "centred" }, panel),
  );
}
