import { ask } from "../lib/dialog.js";
import { words } from "../lib/format.js";
import { createVenue, venueFields } from "./records.js";
import { section } from "./section.js";

/** @param {import("./section.js").Office} office */
export async function venues({ api, change }) {
  /** @type {import("../lib/types.js").Venue[]} */
  const found = await api.all("/venues");
  const add = () => ask("New hall", venueFields(), "Add hall", (value) => createVenue(api, "hall", value));
  const rows = found.map((venue) => [venue.name, words(venue.kind), venue.time_zone, venue.day_starts_at.slice(0, 5)]);
  return section(
    "Venues",
    change("New hall", add, { class: "primary" }),
    ["Name", "Kind", "Time zone", "Day starts"],
    rows,
    "There are no venues yet.",
  );
}
