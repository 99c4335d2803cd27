// A Jackpot above $1,000: the cashier binds it to the winner's ID, and the Prize Payout Office pays it.

import { ask } from "../lib/dialog.js";
import { facts, h } from "../lib/dom.js";
import { dateTime, money } from "../lib/format.js";
import { group, secret } from "../lib/forms.js";
import { identityFields, readIdentity } from "../lib/override.js";
import { controlNumber, declaration, paper, print } from "../lib/paper.js";
import { handOver } from "../lib/pocket.js";
import { bigFigure, printout } from "../lib/printout.js";
import { shortcut } from "../lib/scanner.js";

/** @typedef {import("../cashier/desk.js").Desk} Desk */
/** @typedef {{id: number, hall: string, game_number: number, serial: number, prize_cents: number, won_at: string, expires_at: string, state: string, winner: string | null, claim_form: string, control_number: string | null, barcode: string | null}} Jackpot */

/** @param {Jackpot} jackpot */
function details(jackpot) {
  return facts([
    ["Claim", jackpot.id],
    ["Prize", money(jackpot.prize_cents)],
    jackpot.winner !== null && ["Winner", jackpot.winner],
    ["Game, card", `${jackpot.game_number}, ${jackpot.serial}`],
    ["Won", dateTime(jackpot.won_at)],
    ["Claim before", dateTime(jackpot.expires_at)],
  ]);
}

/** @param {Desk} desk @param {import("../cashier/types.js").Visit} visit */
export async function jackpotPanels(desk, visit) {
  /** @type {Jackpot[]} */
  const won = (await desk.api.post("/big/jackpots/lookups", { account: visit.reference })).items;
  return won
    .filter(({ state }) => ["won", "registered"].includes(state))
    .map((jackpot) => {
      async function register() {
        /** @param {import("../lib/forms.js").Values} value */
        const send = (value) =>
          desk.pending.send(`/big/jackpots/${jackpot.id}/slips`, {
            account: visit.reference,
            pin: value("pin"),
            identity: readIdentity(value),
          });
        const slip = await ask(
          "Record the winner",
          [identityFields(), group("The player types this", secret("PIN", "pin"))],
          "Issue slip",
          send,
          "wide",
        );
        if (slip) await showJackpotPapers(desk, slip);
      }
      const label = jackpot.winner ? "Replace the Jackpot slip" : "Record the winner";
      return h(
        "section",
        { class: "panel row spread" },
        bigFigure(`BIG Bingo Jackpot, game ${jackpot.game_number}`, money(jackpot.prize_cents)),
        shortcut(label, "J", register, { class: "primary" }),
      );
    });
}

/** @param {Desk} desk @param {Jackpot} jackpot */
export async function showJackpotPapers(desk, jackpot) {
  const digits = jackpot.control_number ?? "";
  const advice = h(
    "p",
    { class: "fine" },
    "Take this slip, the signed claim form and the same ID to a Prize Payout Office.",
  );
  const form = paper(jackpot.hall, "BIG Bingo prize claim form", details(jackpot), declaration(jackpot.claim_form));
  const slip = paper(
    jackpot.hall,
    "BIG Bingo cashier's slip",
    details(jackpot),
    controlNumber(digits, jackpot.barcode ?? ""),
    advice,
  );
  handOver(`Jackpot slip ${jackpot.id}`, digits);
  desk.clear();
  await printout("Jackpot recorded", /** @type {HTMLElement} */ (form.cloneNode(true)), (close) => {
    const finish = shortcut("Both are printed", "D", close, { class: "primary", disabled: true });
    function printBoth() {
      print(slip, form);
      finish.disabled = false;
    }
    return [
      h("p", {}, "Print the cashier's slip and the claim form, and hand both over. No cash is paid here."),
      h("div", { class: "buttons" }, shortcut("Print both", "P", printBoth), finish),
    ];
  });
  desk.pending.finish(true);
  desk.scanner.focus();
}

/** @param {Desk} desk @param {string} digits @param {(digits: string, cents: number) => unknown} lodge */
export function checkJackpot(desk, digits, lodge) {
  return desk.lay(async () => {
    /** @type {Jackpot} */
    const jackpot = await desk.api.post("/big/jackpots/checks", { control_number: digits });
    const buttons = h(
      "div",
      { class: "acts" },
      shortcut("Lodge a claim", "P", () => lodge(digits, jackpot.prize_cents), { class: "primary" }),
      desk.nextButton(),
    );
    return h(
      "section",
      { class: "panel stack" },
      h("h2", {}, `BIG Bingo Jackpot from ${jackpot.hall}`),
      details(jackpot),
      buttons,
    );
  });
}
