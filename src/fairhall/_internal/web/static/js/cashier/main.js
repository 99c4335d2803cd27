import { isJackpotSlip, jackpotPanels, showJackpotPapers, showSlipAtHall } from "../big/jackpots.js";
import { tellRefusal } from "../lib/dialog.js";
import { shortcut } from "../lib/shortcuts.js";
import { startShift } from "../lib/staff.js";
import { openAccount } from "./acts.js";
import { Desk } from "./desk.js";
import { findAccount } from "./find.js";

/** @type {Desk} */
const desk = new Desk(await startShift("Cashier", ["cashier", "supervisor"], ["hall"]), {
  label: "Slip or account number",
  advice: "Scan a slip or type an account number. For a new player, press N.",
  papers: "14",
  scanned: (number) => (isJackpotSlip(number) ? showSlipAtHall(desk, number) : desk.lookUp(number)),
  also: (visit) => jackpotPanels(desk, visit),
});

async function find() {
  const number = await findAccount(desk.api);
  if (number) await desk.lookUp(number).catch(tellRefusal);
  desk.scanner.focus();
}

await desk.open(
  [
    shortcut("New account", "N", () => desk.complete(openAccount(desk.pending)), { class: "primary large" }),
    shortcut("Find an account", "F", find),
  ],
  [[/^\/big\//, (jackpot) => showJackpotPapers(desk, jackpot)]],
);
