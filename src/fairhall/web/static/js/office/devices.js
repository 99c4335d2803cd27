import { ask, tell } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { field, select } from "../lib/forms.js";
import { DEVICE_KINDS, choices, pairingAdvice, venueChoices } from "./records.js";
import { section, tag, tools } from "./section.js";

/** @typedef {import("../lib/types.js").Device} Device */

/** @param {import("./section.js").Office} office */
export async function devices({ api, change }) {
  /** @param {Parameters<typeof pairingAdvice>[0] | undefined} issued */
  const showCode = (issued) => issued && tell("Pairing code", pairingAdvice(issued));

  async function add() {
    const fields = [
      field("Name", "name"),
      select("Kind", "kind", choices(DEVICE_KINDS)),
      select("Venue", "venue", venueChoices(await api.all("/venues"))),
    ];
    await ask("New device", fields, "Add", (value) =>
      api.post("/devices", { kind: value("kind"), name: value("name"), venue_id: Number(value("venue")) }),
    ).then(showCode);
  }

  /** @param {Device} device */
  function revoke(device) {
    const warning = h("p", {}, "It stops working at once. A player on it is signed out, and can carry on at another.");
    return ask(`Revoke ${device.name}?`, [warning], "Revoke", () => api.send("DELETE", `/devices/${device.id}`));
  }

  /** @type {Device[]} */
  const found = await api.all("/devices");
  const rows = found.map((device) => [
    device.name,
    words(device.kind),
    device.venue.name,
    tag(device.paired, "Paired", "Not paired"),
    tools(
      change("New code", () => api.post(`/devices/${device.id}/codes`).then(showCode)),
      change("Revoke", () => revoke(device)),
    ),
  ]);
  const headings = ["Name", "Kind", "Venue", "Standing", "_Actions"];
  return section(
    "Devices",
    change("New device", add, { class: "primary" }),
    headings,
    rows,
    "There are no devices yet.",
  );
}
