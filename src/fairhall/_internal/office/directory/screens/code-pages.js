// One-time codes on paper: a page for each person's sign-in code, and one for each venue's pairing codes.

import { Refusal } from "../../../http/screens/api.js";
import { ask, modal } from "../../../http/screens/forms/dialog.js";
import { button, fill, h } from "../../../http/screens/dom.js";
import { checkbox } from "../../../http/screens/forms/fields.js";
import { dateTime, plural, words } from "../../../http/screens/format.js";
import { site } from "../../../http/screens/page.js";
import { clearPrinter, print } from "../../../http/screens/paper/paper.js";
import { qrCode } from "../../../http/screens/paper/qr.js";
import { letterhead } from "../../screens/letterhead.js";
import { venuePicker } from "../../screens/picker.js";
import { trustAdvice } from "./entry-forms.js";
import { progress, tools } from "../../screens/section.js";

/** @typedef {import("../../../http/screens/types.js").Device} Device */
/** @typedef {import("./staff.js").Code} Code */
/** @typedef {{pairing: {device: Device, code: string, minutes: number}, link: string, rows: string[]}} Pairing */

const AT_ONCE = 100;
const MODULE_MM = 0.65;
const BY_NAME = new Intl.Collator("en", { numeric: true }).compare;

/** @param {import("../../screens/section.js").Office} office */
export async function printCodes({ api, member }) {
  const picker = member.venue ? null : venuePicker(api, { placeholder: "All venues" });
  const status = h("div", { "aria-live": "polite" });
  const fields = [
    picker?.element,
    checkbox("Sign-in codes that have not been used", "staff", { checked: true }),
    checkbox("Pairing codes for devices that are not paired", "devices", { checked: true }),
    checkbox("Cancel the pairing codes that those devices already have, and print new ones", "replace"),
    status,
  ];

  /** @param {Device[]} devices @param {boolean} replace */
  async function pairingCodes(devices, replace) {
    /** @type {Pairing[]} */
    const made = [];
    for (let done = 0; done < devices.length; done += AT_ONCE) {
      fill(status, progress("Making pairing codes…", done / devices.length));
      const ids = devices.slice(done, done + AT_ONCE).map(({ id }) => id);
      const body = { device_ids: ids, site: site.origin, replace };
      made.push(...(await api.post("/devices/printed-codes", body)).items);
    }
    return made;
  }

  /** @param {import("../../../http/screens/forms/forms.js").Values} value */
  async function gather(value) {
    const venueId = (member.venue ?? (await picker?.read()))?.id;
    fill(status, progress("Looking for them…"));
    /** @type {[Code[], Device[]]} */
    const [held, devices] = await Promise.all([
      value("staff") ? api.all("/sign-in-codes") : [],
      value("devices") ? api.all(venueId ? `/devices?venue_id=${venueId}` : "/devices") : [],
    ]);
    const codes = held.filter(({ staff }) => !venueId || staff.venue?.id === venueId);
    const unpaired = devices.filter(({ paired }) => !paired);
    const pairings = await pairingCodes(unpaired, Boolean(value("replace")));
    const leftOut = unpaired.length - pairings.length;
    if (!codes.length && !pairings.length) {
      const why = leftOut ? leftOutNote(leftOut) : "No sign-in code or device is waiting there.";
      throw new Refusal(409, "no-codes", `There is nothing to print. ${why}`);
    }
    return { codes, pairings, leftOut };
  }

  const found = await ask("Print codes", fields, "Make the pages", (value) =>
    gather(value).finally(() => fill(status)),
  );
  if (found) await offerToPrint(found.codes, found.pairings, found.leftOut);
}

/** @param {number} count */
function leftOutNote(count) {
  return count === 1
    ? "1 device keeps the pairing code that it already has."
    : `${count} devices keep the pairing codes that they already have.`;
}

/** @param {Code[]} codes @param {Pairing[]} pairings @param {number} leftOut */
async function offerToPrint(codes, pairings, leftOut) {
  const people = codes.toSorted((a, b) => BY_NAME(a.staff.venue?.name ?? "", b.staff.venue?.name ?? ""));
  const venues = [...Map.groupBy(pairings, ({ pairing }) => pairing.device.venue.name)].sort(([a], [b]) =>
    BY_NAME(a, b),
  );
  const pages = () => [...people.map(signInPage), ...venues.map(([venue, own]) => pairingPage(venue, own))];
  await modal(
    "The pages are ready",
    (close) => [
      codes.length > 0 && [
        h("p", {}, `${plural(codes.length, "sign-in code")}, with a page for each person.`),
        h("p", { class: "muted" }, "Print on one side of the paper, and seal each page for its owner."),
      ],
      pairings.length > 0 &&
        h("p", {}, `${plural(pairings.length, "pairing code")}, for ${plural(venues.length, "venue")}.`),
      leftOut > 0 && h("p", {}, leftOutNote(leftOut)),
      tools(
        button("Done", close),
        button("Print", () => print(...pages()), { class: "primary" }),
      ),
    ],
    { insistent: true },
  );
  clearPrinter();
}

/** Whoever sees the code can take the login, so nothing that another person needs is on its page. @param {Code} held */
function signInPage({ staff, code, expires_at: ends }) {
  const steps = [
    `Open your screen at ${site.host}, and press “I have a one-time code”.`,
    "Type the username and the code, and choose a password that only you know.",
    "Then tell two managers that you have chosen it. They confirm your login.",
  ];
  return letterhead(
    `Only for ${staff.name}`,
    {},
    h(
      "div",
      { class: "sign-in-page" },
      h("p", {}, words(staff.role), staff.venue && ` at ${staff.venue.name}`),
      h("p", {}, "Username ", h("code", {}, staff.username)),
      h("p", {}, "One-time code ", h("code", {}, code)),
      h(
        "ol",
        {},
        steps.map((step) => h("li", {}, step)),
      ),
      h("p", {}, `The code works once, until ${dateTime(ends)}. Show it to nobody, not even your supervisor.`),
      h("p", {}, "If it is refused, tell the managers that instead: someone else may have used it."),
    ),
  );
}

/** @param {string} venue @param {Pairing[]} pairings */
function pairingPage(venue, pairings) {
  const days = (pairings[0]?.pairing.minutes ?? 0) / (24 * 60);
  return letterhead(
    venue,
    {},
    h("h2", {}, "Pairing codes"),
    h("p", {}, `On each device, open the address and scan or type the code. It works once, within ${days} days.`),
    trustAdvice(),
    h("div", { class: "cut-outs" }, pairings.map(pairingCode)),
  );
}

/** @param {Pairing} printed */
function pairingCode({ pairing: { device, code }, rows }) {
  const lines = [
    h("strong", {}, device.name),
    h("p", {}, device.venue.name),
    h("p", {}, `${site.host}/${device.kind}`),
    h("p", {}, h("code", { class: "secret" }, code)),
  ];
  return h("div", {}, qrCode(rows, `Pairs ${device.name}`, MODULE_MM), h("div", {}, lines));
}
