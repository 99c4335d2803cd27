// Where too few people are confirmed for an act that takes two.

import { h } from "../../../http/screens/dom.js";
import { plural } from "../../../http/screens/format.js";
import { grid, panel } from "../../screens/section.js";

/** @typedef {{advice: string[], unpaired_venues: {name: string, advice: string}[], unpaired_count: number}} Pairs */

/** @param {string[]} steps */
export function pairAdvice(steps) {
  if (!steps.length) return null;
  const title = "You need two confirmed administrators";
  /** @param {string} step */
  const item = (step) => h("li", {}, ...withCommand(step));
  return h(
    "section",
    { class: "note stack", "aria-label": title },
    h("h2", {}, title),
    h("p", {}, "Until then, prizes and splits cannot be changed, and a forgotten password may need the key file."),
    h("ol", {}, steps.map(item)),
  );
}

/** A sentence that ends in a command shows it as one. @param {string} sentence */
export function withCommand(sentence) {
  const [words, command] = sentence.split(/(?<=: )(?=fairhall )/);
  return [words, command && h("code", {}, command)];
}

/** @param {Pairs} pairs */
export function unpairedPanel({ unpaired_venues: venues, unpaired_count: count }) {
  if (!count) return null;
  const rows = venues.map(({ name, advice }) => [name, advice]);
  const list = grid("Venues that lack a pair", ["Venue", "What is missing"], rows, "");
  list.classList.add("short");
  const more = count > rows.length && h("p", { class: "muted" }, `And ${plural(count - rows.length, "other venue")}.`);
  return panel("Venues that lack a pair", null, list, more);
}
