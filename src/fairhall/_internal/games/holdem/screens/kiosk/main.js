import { Refusal } from "../../../../http/screens/api.js";
import { keepAwake } from "../../../../http/screens/awake.js";
import { demoPapers } from "../../../../http/screens/paper/demo-papers.js";
import { followAsDevice, paired } from "../../../../venues/screens/device.js";
import { ask, tell } from "../../../../http/screens/forms/dialog.js";
import { bar, button, byId, fill, h, present } from "../../../../http/screens/dom.js";
import { money } from "../../../../http/screens/format.js";
import { form } from "../../../../http/screens/forms/forms.js";
import { keypad } from "../../../../http/screens/forms/keypad.js";
import { Pending } from "../../../../http/screens/pending.js";
import { bigFigure } from "../../../../http/screens/paper/printout.js";
import { exclusionNotice } from "../../../../accounts/screens/protection.js";
import { scanBox } from "../../../../http/screens/paper/scanner.js";
import { visitMeter } from "../../../../accounts/screens/visit.js";
import { LiveBoard, meters } from "../board.js";
import { cardRow } from "../cards.js";
import { foot, rules } from "../help.js";
import { issueTickets } from "../printing.js";
import { ticketResult } from "../result.js";
import { raiseChoice, selectionSlip } from "../slip.js";

/** @typedef {import("../types.js").Standing} Standing */

const WALKED_AWAY_MS = 60_000;
const FETCHING_HELP_MS = 240_000;

const { api, device } = await paired("kiosk", "Kiosk");
const live = await LiveBoard.open((heard) => followAsDevice(api, heard, ["holdem"]));
const pending = new Pending(api, `kiosk ${device.id}`);
const scanner = scanBox("Scan a voucher or a ticket", scanned, forget);
const [purse, stage] = [h("div", { class: "row" }), h("div", { class: "stack" })];

// Both are bearer secrets on a public screen, so they are kept in memory alone.
/** @type {{digits: string, balance_cents: number, excluded_until: string | null} | null} */
let voucher = null;
/** @type {{digits: string, ticket: Standing} | null} */
let checked = null;
// A kiosk never learns what a voucher's tickets win, so its net result is what has been spent.
let visit = { digits: "", began: Date.now(), spent: 0 };
const meter = visitMeter(reading(), finish);

function reading() {
  return {
    seconds_played: (Date.now() - visit.began) / 1000,
    net_cents: -visit.spent,
    reminder_minutes: voucher ? 15 : Infinity,
  };
}

/** A voucher and a ticket stay together only for a raise. Any other scan may be the next customer's. @param {string} digits */
async function scanned(digits) {
  if (digits.startsWith("2"))
    checked = { digits, ticket: await api.post("/holdem/checks", { control_number: digits }) };
  else voucher = await takeVoucher(digits);
  if (!checked?.ticket.can_raise) {
    if (checked?.digits === digits) voucher = null;
    else checked = null;
  }
  draw();
}

/** @param {string} digits */
async function takeVoucher(digits) {
  const found = await api.post("/vouchers/lookups", { account: digits });
  if (found.closed_at) throw new Refusal(409, "account-closed", "This voucher has been cashed.");
  if (visit.digits !== digits) visit = { digits, began: Date.now(), spent: 0 };
  return { digits, balance_cents: found.balance_cents, excluded_until: found.excluded_until };
}

function forget() {
  voucher = checked = null;
  draw();
}

function finish() {
  scanner.clear();
  forget();
}

function draw() {
  const balance =
    voucher &&
    h(
      "p",
      { class: "balance", role: "status" },
      h("span", { class: "label" }, "Voucher"),
      h("strong", {}, money(voucher.balance_cents)),
    );
  meter.show(reading());
  if (!voucher) fill(meter.reminder);
  fill(purse, voucher && meter.meter, balance, (voucher || checked) && button("Finish", finish));
  fill(stage, checked ? ticketPanel(checked.digits, checked.ticket) : offer());
  scanner.focus();
}

function offer() {
  const closed = live.board.closed_because;
  if (closed) {
    const advice = h("p", {}, "You can still scan a ticket to check it. The counter cashes vouchers.");
    return h(
      "section",
      { class: "panel stack welcome" },
      h("h2", { class: "figure" }, "Sales are closed"),
      h("p", {}, closed),
      advice,
    );
  }
  if (voucher?.excluded_until) return exclusionNotice(voucher.excluded_until);
  return voucher ? slipPanel() : welcome();
}

function welcome() {
  const steps = [
    "Buy a voucher at the counter, and scan it here.",
    "Choose your hands and draws. Each ticket is $2.",
    "Scan a ticket to raise it before the draw, or to check it after.",
  ];
  return h(
    "section",
    { class: "panel stack welcome" },
    h("div", { "aria-hidden": true }, cardRow(["Ts", "Jh", "Qc", "Kd", "As"])),
    h("h2", { class: "figure" }, "Pacific Hold'em Poker"),
    h(
      "ol",
      { class: "stack" },
      steps.map((step) => h("li", {}, step)),
    ),
  );
}

function slipPanel() {
  const slip = selectionSlip(live);
  const buy = form([slip.element], "Buy", async () =>
    issue(await pending.send("/holdem/sales", { ...slip.read(), voucher: voucher?.digits })),
  );
  return h("section", { class: "panel stack" }, h("h2", {}, "Buy tickets"), buy);
}

/** @param {string} digits @param {Standing} ticket */
function ticketPanel(digits, ticket) {
  async function raise() {
    const choice = raiseChoice(ticket);
    const purchase = await ask(
      "Raise your ticket",
      [choice.element, h("p", { class: "muted" }, "Keep your ticket until the new one has printed.")],
      "Raise",
      () => pending.send("/holdem/raises", { ticket: digits, ...choice.read(), voucher: voucher?.digits }),
    );
    if (purchase) await issue(purchase, true);
  }
  function back() {
    checked = null;
    draw();
  }
  const hint =
    ticket.state === "won"
      ? "Take it to the counter to be paid."
      : ticket.can_raise && !voucher && "To raise it, scan your voucher.";
  const buttons =
    voucher &&
    h(
      "div",
      { class: "buttons" },
      button("Buy tickets", back),
      ticket.can_raise && !live.board.closed_because && button("Raise", raise, { class: "primary large" }),
    );
  return ticketResult(ticket, hint && h("p", { class: "note" }, hint), buttons);
}

/** @param {import("../types.js").Purchase} purchase */
async function issue(purchase, raised = false) {
  visit.spent += purchase.paid_cents;
  forget(); // A customer who has their tickets walks away.
  const advice = [
    bigFigure("Paid", money(purchase.paid_cents)),
    h(
      "p",
      {},
      `Your voucher now holds ${money(purchase.balance_cents ?? 0)}. Scan it again to buy more, or cash it at the counter.`,
    ),
  ];
  const retained =
    raised && h("p", { class: "note" }, "Your old ticket is now void, and the kiosk keeps it. Put it in the slot.");
  await issueTickets(pending, purchase, [...advice, retained], true);
  scanner.focus();
}

let walkedAway = 0;

function stayAwake() {
  clearTimeout(walkedAway);
  walkedAway = setTimeout(() => {
    finish();
    // Someone whose tickets jammed may have gone to the counter, and a sale may still be on its way.
    if (document.querySelector(".issued, [aria-busy]")) walkedAway = setTimeout(closeDialogs, FETCHING_HELP_MS);
    else closeDialogs();
  }, WALKED_AWAY_MS);
}

function closeDialogs() {
  if (document.querySelector("[aria-busy]")) return stayAwake();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, stayAwake);
stayAwake();

keepAwake();
let closedBecause = live.board.closed_because;
live.addEventListener("change", () => {
  if (live.board.closed_because !== closedBecause) draw();
  closedBecause = live.board.closed_because;
});
const typing = h(
  "details",
  { open: true },
  h("summary", {}, "Type the number instead"),
  h(
    "div",
    { class: "stack" },
    keypad(scanner.element),
    button("Look it up", () => scanner.element.requestSubmit()),
  ),
);
const side = h("section", { class: "panel stack" }, scanner.element, demoPapers("23", scanner.scan), typing);
const help = button("Rules and odds", () => tell("Rules and odds", [rules(live.board)], "wide"), { class: "quiet" });
const recovered = await pending.recover();
present(
  byId("screen"),
  bar(device.venue.name, device.name, purse, help),
  meter.reminder,
  h("main", { class: "counter" }, side, h("div", { class: "stack" }, meters(live), stage)),
  foot(),
);
draw();
if (recovered) await issue(recovered.answer, recovered.path.endsWith("/raises"));
