// Recording tickets that did not print. The failure goes to the server first, since the deal does not wait for a name.

import { demoPapers } from "../../../http/screens/paper/demo-papers.js";
import { ask, tell } from "../../../http/screens/forms/dialog.js";
import { h } from "../../../http/screens/dom.js";
import { checkbox, field, group } from "../../../http/screens/forms/fields.js";
import { plural } from "../../../http/screens/format.js";
import { keypad } from "../../../http/screens/forms/keypad.js";
import { readScan, scanField } from "../../../http/screens/paper/scans.js";

/** @typedef {import("../../../http/screens/api.js").Api} Api */

/**
 * @param {Api} api @param {import("./types.js").Issued[]} tickets @param {boolean} atKiosk
 * @returns {Promise<"cancelled" | "nameless" | "named">}
 */
export async function reportFailure(api, tickets, atKiosk) {
  const each = tickets.map(({ draw, serial }, place) =>
    checkbox(`${draw}-${serial}`, `ticket-${place}`, { checked: true }),
  );
  const which = tickets.length > 1 && group("Tickets that did not print", h("div", { class: "row" }, each));
  const why = h(
    "p",
    {},
    "The tickets stay in their draws. If one wins, two staff can pay it on sight of the customer's ID.",
  );
  const recorded = await ask(
    "Did the printer fail?",
    [why, atKiosk && voucherField(), which],
    "Record it",
    async (value) => {
      const failed = tickets.filter((_, place) => !which || value(`ticket-${place}`));
      const report = {
        control_numbers: failed.map((ticket) => ticket.control_number),
        voucher: atKiosk ? readScan(value("voucher")) : null,
      };
      return { report, late: (await api.post("/holdem/unprinted", report)).too_late };
    },
  );
  if (!recorded) return "cancelled";
  if (recorded.late) {
    const words = `${plural(recorded.late, "ticket")} could not be recorded, because the deal had begun.`;
    await tell("Not all were in time", [h("p", {}, words)]);
  }
  return (await askName(api, recorded.report, atKiosk)) ? "named" : "nameless";
}

/** Only the buyer has the voucher, so a passer-by cannot put their own name to these tickets. */
function voucherField() {
  const entry = scanField("Scan the voucher that paid", "voucher", { autofocus: true });
  const input = /** @type {HTMLInputElement} */ (entry.querySelector("input"));
  /** @param {string} digits */
  function scan(digits) {
    input.value = digits;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.form?.requestSubmit();
  }
  const typing = h("details", {}, h("summary", {}, "Type the number instead"), keypad(entry));
  return h("div", { class: "stack" }, entry, demoPapers("3", scan), typing);
}

/** @param {Api} api @param {object} report @param {boolean} atKiosk */
function askName(api, report, atKiosk) {
  const name = h("div", { class: "stack" }, field("Customer's full name", "customer", { hint: "As it is on the ID" }));
  if (atKiosk) name.append(keypad(name, true));
  return ask(
    "The failure is recorded",
    [h("p", {}, "A prize will be paid only in this name."), name],
    "Save the name",
    (value) => api.post("/holdem/unprinted", { ...report, customer: value("customer") }),
    atKiosk ? "wide" : "",
  );
}
