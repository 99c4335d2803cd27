// The first start. The step to show is worked out from what exists, so it can be left and taken up again.

import { GAMES } from "../../../../games/manifests.js";
import { Api, randomHex } from "../../../../http/screens/api.js";
import { rememberDevice } from "../../../../venues/screens/device.js";
import { tellRefusal } from "../../../../http/screens/forms/dialog.js";
import { button, h, oneAtATime } from "../../../../http/screens/dom.js";
import { checkbox, field } from "../../../../http/screens/forms/fields.js";
import { form } from "../../../../http/screens/forms/forms.js";
import { startShift } from "../../../../staff/screens/shift.js";
import { pairAdvice } from "../../../directory/screens/pairs.js";
import { createVenue, pairingAdvice, venueFields } from "../../../directory/screens/entry-forms.js";
import { askAboutBackups } from "./backups.js";
import { found } from "./founders.js";
import { askAboutStaff } from "./hiring.js";
import { show } from "./steps.js";

/** @typedef {import("../../../../http/screens/types.js").Venue} Venue */
/** @typedef {import("../../../../http/screens/types.js").Device} Device */

function askForHall() {
  // A game with no shared rounds needs no caller, so a new hall can offer it at once.
  const solo = Object.entries(GAMES).filter(([, game]) => game.venueKinds.includes("hall") && !game.roundWord);
  const offers = solo.map(([game, { title }]) =>
    checkbox(`Offer ${title} here, at all hours`, game, { checked: true }),
  );
  const fields = [...venueFields(), ...offers];
  const entry = form(fields, "Add hall", async (value) => {
    const hall = await createVenue(api, "hall", value);
    for (const [game] of solo.filter(([game]) => value(game))) {
      await api.post("/changes/offers", { game, venue_id: hall.id, reason: "First set-up" }, randomHex(16));
    }
    await nextStep();
  });
  const many = h(
    "p",
    { class: "muted" },
    "For many venues, ",
    h("a", { href: "/office#venues" }, "import them from sheets in the Office"),
    ".",
  );
  show("Hall", "Add a hall", "An account opened at a hall works only on that hall's terminals.", entry, many);
}

/** @param {Venue} hall */
function askForTerminal(hall) {
  const entry = form([field("Name", "name", { value: "Terminal 1" })], "Add terminal", (value) =>
    api.post("/devices", { kind: "terminal", name: value("name"), venue_id: hall.id }).then(showCode),
  );
  show("Terminal", "Add a terminal", "A terminal is any browser that has been paired with the hall.", entry);
}

/** @param {Parameters<typeof pairingAdvice>[0]} issued */
function showCode(issued) {
  async function pairHere() {
    rememberDevice("terminal", (await new Api().post("/device-session", { code: issued.code })).token);
    await nextStep();
  }
  const buttons = [
    button(
      "Pair this browser",
      oneAtATime(() => pairHere().catch(tellRefusal)),
    ),
    button("It is paired", () => nextStep(issued), { class: "primary" }),
  ];
  show(
    "Terminal",
    `Pair ${issued.device.name}`,
    "The terminal is not paired yet.",
    pairingAdvice(issued),
    h("div", { class: "buttons" }, buttons),
  );
}

async function finish() {
  /** @type {{backups: import("../../../recovery/screens/backups.js").Backups | null}} */
  const { backups } = await api.get("/overview");
  if (await askAboutBackups(api, backups, () => nextStep())) return;
  const [{ key_file: keyFile }, { advice }] = await Promise.all([api.get("/installation"), api.get("/staff/pairs")]);
  const links = ["Cashier", "Terminal", "Office"].map((name) =>
    h("a", { class: "button", href: `/${name.toLowerCase()}`, target: name !== "Office" && "_blank" }, name),
  );
  const keys = h(
    "p",
    { class: "note" },
    "The key file is ",
    h("code", {}, keyFile),
    " on the server. The database cannot be opened without it, and whoever has it can make an administrator. ",
    backups?.folder_chosen ? `The backups in ${backups.backup_folder} include it.` : "Keep a copy somewhere safe.",
  );
  show(
    null,
    "The hall is ready",
    "Open the cashier's screen to sell.",
    keys,
    pairAdvice(advice),
    h("div", { class: "row" }, links),
  );
}

/** @param {any} [issued] A code that is on the screen, which stays good while its terminal is unpaired. */
async function nextStep(issued) {
  /** @type {[Venue[], Device[]]} */
  const [venues, devices] = await Promise.all([api.all("/venues"), api.all("/devices")]);
  const hall = venues.find((venue) => venue.kind === "hall");
  if (!hall) askForHall();
  else if (await askAboutStaff(api, hall, () => nextStep())) return;
  else if (!devices[0]) askForTerminal(hall);
  else if (devices.some((device) => device.paired)) await finish();
  else showCode(issued?.code ? issued : await api.post(`/devices/${devices[0].id}/codes`));
}

addEventListener("hashchange", () => location.reload());
if ((await new Api().get("/setup")).needed) await found();
const { api } = await startShift("Set up Fairhall", ["administrator"]);
await nextStep();
