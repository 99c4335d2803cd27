import { askHours, describeHours } from "./hours.js";
import { section, tag, tools } from "./section.js";

/** @typedef {{venue_id: number, hours: import("./hours.js").Window[] | null}} Offer */
/** @typedef {{name: string, title: string, venue_kinds: string[], enabled: boolean, offers: Offer[]}} Game */

/** @param {import("./section.js").Office} office */
export async function games({ api, change }) {
  /** @type {[Game[], import("../lib/types.js").Venue[]]} */
  const [found, venues] = await Promise.all([api.get("/games"), api.all("/venues")]);
  return found.map((game) => {
    const rows = venues
      .filter((venue) => game.venue_kinds.includes(venue.kind))
      .map((venue) => {
        const offer = game.offers.find((one) => one.venue_id === venue.id);
        const path = `/games/${game.name}/venues/${venue.id}`;
        const edit = () =>
          askHours(`Hours at ${venue.name}`, offer?.hours ?? null, (hours) => api.send("PUT", path, { hours }));
        return [
          venue.name,
          tag(offer !== undefined, "Offered", "Not offered"),
          offer && describeHours(offer.hours),
          tools(
            change(offer ? "Set hours" : "Offer here", edit),
            offer && change("Withdraw", () => api.send("DELETE", path)),
          ),
        ];
      });
    const flip = () => api.send("PUT", `/games/${game.name}/switch`, { enabled: !game.enabled });
    const lever = change(game.enabled ? "Switch off everywhere" : "Switch on", flip, {
      class: !game.enabled && "primary",
    });
    const title = [game.title, tag(game.enabled, "On", "Off")];
    return section(
      title,
      lever,
      ["Venue", "Standing", "Hours", "_Actions"],
      rows,
      "There is no venue for this game yet.",
    );
  });
}
