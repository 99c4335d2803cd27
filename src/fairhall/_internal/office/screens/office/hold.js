import { ask } from "../../../http/screens/dialog.js";
import { h } from "../../../http/screens/dom.js";
import { checkbox, field } from "../../../http/screens/fields.js";
import { dateTime } from "../../../http/screens/format.js";

/** @typedef {{reason: string, at: string, as_of: string, may_be_clean: boolean}} Hold */

const CHECKS = [
  "The system that this one replaces is stopped for good.",
  "An audit has passed here.",
  "Deposits and cash-outs since then have been adjusted, from the venues' receipts.",
  "Counters know which tickets and Jackpots were paid since then. This system would pay them again.",
  "Exclusions and limits set since then, and staff and devices removed, have been entered again.",
];

/** @param {import("./section.js").Office} office @param {Hold} hold */
export function holdNotice({ api, member, change }, { reason, as_of: asOf, may_be_clean: mayBeClean }) {
  function release() {
    const fields = [
      h(
        "p",
        {},
        "Every unfinished game and draw is voided and refunded, and play begins again. Everyone is signed out, you too. This cannot be undone.",
      ),
      field("What was checked", "note", { minlength: 3, maxlength: 300 }),
      checkbox("The system that this one replaces is stopped", "stopped", { required: true }),
    ];
    return ask("Release the system", fields, "Void and release", (value) =>
      api.post("/hold/release", { note: value("note") }),
    );
  }
  function carryOn() {
    const fields = [
      h(
        "p",
        {},
        "Games and draws carry on where they stopped, and nothing is voided. If a payment was lost after all, it can be made again, and a draw that players have seen can be sold again.",
      ),
      field("How you know that nothing was lost", "note", { minlength: 3, maxlength: 300 }),
      checkbox("The old database was stopped cleanly, and this one has all that it wrote", "clean", { required: true }),
    ];
    return ask("Release as a clean switchover", fields, "Carry on", (value) =>
      api.post("/hold/release", { note: value("note"), nothing_lost: true }),
    );
  }
  return h(
    "section",
    { class: "error stack", "aria-label": "The hold" },
    h("h2", {}, "The system is held: no play and no payments"),
    h("p", {}, `${reason} `, h("strong", {}, `Whatever happened after ${dateTime(asOf)} is not in these books.`)),
    h("p", {}, "Before an administrator releases it, check that:"),
    h(
      "ol",
      {},
      CHECKS.map((check) => h("li", {}, check)),
    ),
    member.role === "administrator" &&
      h(
        "div",
        { class: "row" },
        change("Release the system", release, { class: "primary" }),
        mayBeClean && change("Release as a clean switchover", carryOn),
      ),
  );
}
