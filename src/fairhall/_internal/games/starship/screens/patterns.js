import { placementGallery } from "../../../accounts/screens/terminal/bingo.js";
import { button, h } from "../../../http/screens/dom.js";
import { plural } from "../../../http/screens/format.js";
import { LAYOUT } from "./parts.js";

/** @type {Record<string, string>} */
const SHAPES = {
  "one-line": "Any row, column or diagonal",
  "block-of-9": "Any square of 3 by 3",
  parallel: "Any two rows or two columns",
  "block-of-4": "Any square of 2 by 2",
  "bingo-plus": "Any plus sign of 5 squares",
};

/** @param {import("./types.js").Lobby} lobby @param {(pattern: string) => unknown} picked */
export function patternPicker(lobby, picked) {
  const tables = [...new Map(lobby.tables.map((table) => [table.pattern, table])).values()];
  const tiles = tables.map((table, place) => {
    const parts = [
      h("strong", {}, table.title),
      h("span", {}, SHAPES[table.pattern]),
      placementGallery(LAYOUT, table.placements),
      h(
        "span",
        { class: "muted small" },
        `${plural(table.placements.length, "place")} to win`,
        h("br"),
        `within ${table.tiers.at(-1)?.within_calls} balls`,
      ),
    ];
    return button(parts, () => picked(table.pattern), { class: "pattern", autofocus: place === 0 });
  });
  return h(
    "div",
    { class: "patterns" },
    h("h2", { class: "figure" }, "Choose a pattern"),
    h("div", { class: "pattern-list" }, tiles),
  );
}
