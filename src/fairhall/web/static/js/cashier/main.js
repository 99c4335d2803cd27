import { tell, tellRefusal } from "../lib/dialog.js";
import { byId, facts, fill, h, present } from "../lib/dom.js";
import { accountNumber, dateTime, money } from "../lib/format.js";
import { Pending } from "../lib/pending.js";
import { scanBox, shortcut } from "../lib/scanner.js";
import { startShift } from "../lib/staff.js";
import * as acts from "./acts.js";
import { findAccount } from "./find.js";
import { showReceipt } from "./receipt.js";
import { printStatement, statement } from "./statement.js";

/** @typedef {import("./types.js").Visit} Visit */

const { api, member, bar } = await startShift("Cashier", ["cashier", "supervisor"], "hall");
const pending = new Pending(api, member.username);
const desk = h("div", { class: "stack" });
const till = h("section", { class: "panel stack" });
const scanner = scanBox("Slip or account number", lookUp);

let lookups = 0;

/** The account before goes at once, so that a quick shortcut cannot act on the wrong one. @param {string} reference */
async function lookUp(reference) {
  clearDesk();
  const mine = lookups;
  /** @type {import("./types.js").Account} */
  const account = await api.post("/accounts/lookups", { account: reference });
  const lines = await statement(api, account);
  if (mine !== lookups) return;
  fill(
    desk,
    accountPanel({ account, reference }),
    h("section", { class: "panel stack" }, h("h2", {}, "Statement"), lines),
  );
}

function clearDesk() {
  lookups++;
  const advice = h("p", { class: "muted" }, "Scan a slip or type an account number. For a new player, press N.");
  fill(desk, h("section", { class: "panel waiting" }, h("h2", {}, "Ready for the next player"), advice));
  scanner.focus();
}

/** @param {Visit} visit */
function accountPanel(visit) {
  const { account } = visit;
  const closed = account.closed_at !== null;
  /** @param {string} label @param {string} letter @param {acts.Act} act */
  const actButton = (label, letter, act) =>
    shortcut(label, letter, () => complete(act(pending, visit)), { disabled: closed });
  const standing = account.closed_at
    ? `Closed ${dateTime(account.closed_at)}`
    : account.terminal
      ? `Signed in at ${account.terminal}`
      : "Open";
  return h(
    "section",
    { class: "panel stack", "aria-label": "Account" },
    h(
      "div",
      { class: "row spread", role: "status" },
      h("div", {}, h("p", { class: "label" }, "Account"), h("h2", { class: "figure" }, accountNumber(account.number))),
      h(
        "div",
        { class: "amount" },
        h("p", { class: "label" }, "Balance"),
        h("p", { class: "figure good" }, money(account.balance_cents)),
      ),
    ),
    h(
      "p",
      { class: "row muted" },
      h("span", { class: `tag ${closed ? "off" : "on"}` }, standing),
      `Opened ${dateTime(account.opened_at)} · Slip ${account.slip}`,
    ),
    h(
      "div",
      { class: "acts" },
      actButton("Top up", "T", acts.topUp),
      actButton("Cash out", "C", acts.cashOut),
      actButton("Close account", "X", acts.closeAccount),
      shortcut("Print statement", "S", () =>
        printStatement(api, member.venue?.name ?? "", account).then(scanner.focus),
      ),
      actButton("Lost slip", "L", acts.replaceSlip),
      actButton("Forgotten PIN", "P", acts.resetPin),
      shortcut("Next player", "Q", clearDesk, { class: "quiet" }),
    ),
  );
}

/** @param {ReturnType<acts.Act>} asked */
async function complete(asked) {
  const receipt = await asked;
  if (receipt) {
    clearDesk();
    showTill();
    const before = lookups;
    await showReceipt(pending, receipt);
    if (before === lookups) await lookUp(receipt.account_number).catch(tellRefusal); // Unless the next slip is already scanned.
  }
  scanner.focus();
}

async function find() {
  const number = await findAccount(api);
  if (number) await lookUp(number).catch(tellRefusal);
  scanner.focus();
}

async function showTill() {
  const { taken_cents: taken, paid_cents: paid, opened_at: opened } = await api.get("/till");
  const since = h(
    "p",
    { class: "muted small" },
    opened ? `Since ${dateTime(opened)}` : "It opens with your first cash.",
  );
  fill(
    till,
    h("h2", {}, "Your till"),
    facts([
      ["Taken", money(taken)],
      ["Paid out", money(paid)],
      ["Net", money(taken - paid)],
    ]),
    since,
  );
}

const tools = h(
  "section",
  { class: "panel stack" },
  scanner.element,
  shortcut("New account", "N", () => complete(acts.openAccount(pending)), { class: "primary large" }),
  shortcut("Find an account", "F", find),
);

const [{ answer, lost }] = await Promise.all([pending.recover(), showTill()]);
present(byId("screen"), bar, h("main", { class: "counter" }, h("div", { class: "stack" }, tools, till), desk));
clearDesk();
if (lost)
  await tell("Your last request was not recorded", [
    h("p", {}, "No money moved. Enter it again if the player still wants it."),
  ]);
await complete(Promise.resolve(answer));
