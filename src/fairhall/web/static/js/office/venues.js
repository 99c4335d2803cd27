import { ask } from "../lib/dialog.js";
import { words } from "../lib/format.js";
import { select } from "../lib/forms.js";
import { VENUE_KINDS, choices, createVenue, venueFields } from "./records.js";
import { section } from "./section.js";

/** @param {import("./section.js").Office} office */
export async function venues({ api, change }) {
  /** @type {import("../lib/types.js").Venue[]} */
  const found = await api.all("/venues");
  const add = () =>
    ask("New venue", [...venueFields(), select("Kind", "kind", choices(VENUE_KINDS))], "Add venue", (value) =>
      createVenue(api, value("kind"), value),
    );
  const rows = found.map((venue) => [venue.name, words(venue.kind), venue.time_zone, venue.day_starts_at.slice(0, 5)]);
  return section(
    "Venues",
    change("New venue", add, { class: "primary" }),
    ["Name", "Kind", "Time zone", "Day starts"],
    rows,
    "There are no venues yet.",
  );
}
