import { ask, askFirst, tell } from "../../../http/screens/dialog.js";
import { field, select } from "../../../http/screens/fields.js";
import { words } from "../../../http/screens/format.js";
import { venuePicker } from "./picker.js";
import { DEVICE_KINDS, choices, pairingAdvice } from "./records.js";
import { grid, panel, searchable, tag, tools } from "./section.js";

/** @typedef {import("../../../http/screens/types.js").Device} Device */

/** @param {import("./section.js").Office} office */
export async function devices({ api, change }) {
  /** @param {Parameters<typeof pairingAdvice>[0] | undefined} issued */
  const showCode = (issued) => issued && tell("Pairing code", pairingAdvice(issued));

  async function add() {
    const picker = venuePicker(api, { required: true });
    const fields = [field("Name", "name"), select("Kind", "kind", choices(DEVICE_KINDS)), picker.element];
    await ask("New device", fields, "Add", async (value) =>
      api.post("/devices", { kind: value("kind"), name: value("name"), venue_id: (await picker.read())?.id }),
    ).then(showCode);
  }

  /** @param {Device} device */
  function revoke(device) {
    const warning = "It stops working at once. A player on it is signed out, and can carry on at another.";
    return askFirst(`Revoke ${device.name}?`, warning, "Revoke", () => api.send("DELETE", `/devices/${device.id}`));
  }

  /** @param {Device} device */
  const cells = (device) => [
    device.name,
    words(device.kind),
    device.venue.name,
    tag(device.paired, "Paired", "Not paired"),
    tools(
      change("New code", () => api.post(`/devices/${device.id}/codes`).then(showCode)),
      change("Revoke", () => revoke(device)),
    ),
  ];
  const headings = ["Name", "Kind", "Venue", "Standing", "_Actions"];
  const list = await searchable(api, "/devices", "Search devices", (found) =>
    grid("Devices", headings, found.map(cells), "No device was found."),
  );
  return panel("Devices", change("New device", add, { class: "primary" }), list);
}
