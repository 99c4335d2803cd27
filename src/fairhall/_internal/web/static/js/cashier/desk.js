// What every counter has: a scan box, a till, and a desk on which one customer's business lies at a time.

import { tellRefusal } from "../lib/dialog.js";
import { byId, fill, h, present } from "../lib/dom.js";
import { accountNumber, dateTime, money } from "../lib/format.js";
import { Pending } from "../lib/pending.js";
import { pocket } from "../lib/pocket.js";
import { scanBox, shortcut } from "../lib/scanner.js";
import { askReversal } from "../office/proposals.js";
import { ownTill } from "../office/tills.js";
import * as acts from "./acts.js";
import { showReceipt } from "./receipt.js";
import { printStatement, statement } from "./statement.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("./types.js").Receipt} Receipt */
/** @typedef {import("./types.js").Visit} Visit */

/** For each kind of account, its buttons. @type {Record<import("./types.js").Kind, [string, string, acts.Act][]>} */
const ACTS = {
  hall: [
    ["Top up", "T", acts.topUp],
    ["Cash out all", "C", acts.cashOutAll],
    ["Cash out part", "W", acts.cashOutPart],
    ["Close account", "X", acts.closeAccount],
    ["Lost slip", "L", acts.replaceSlip],
    ["Forgotten PIN", "P", acts.resetPin],
    ["Limits", "I", acts.setLimits],
  ],
  web: [
    ["Top up", "T", acts.topUp],
    ["Cash out all", "C", acts.cashOutAll],
    ["Cash out part", "W", acts.cashOutPart],
    ["Close account", "X", acts.closeAccount],
    ["New password", "P", acts.resetPin],
    ["Limits", "I", acts.setLimits],
  ],
  voucher: [
    ["Cash voucher", "C", acts.closeAccount],
    ["Top up", "T", acts.topUp],
    ["Limits", "I", acts.setLimits],
  ],
};

export class Desk {
  surface = h("div", { class: "stack" });
  till = h("section", { class: "panel stack" });
  turn = 0;
  showLastReceipt = async () => {};

  /**
   * @param {import("../lib/staff.js").Shift} shift
   * @param {{label: string, advice: string, papers: string, scanned: (number: string) => Promise<unknown>, also?: (visit: Visit) => Promise<Child>}} scanning
   */
  constructor(shift, scanning) {
    this.api = shift.api;
    this.shift = shift;
    this.scanning = scanning;
    this.pending = new Pending(shift.api, shift.member.username);
    this.scanner = scanBox(scanning.label, scanning.scanned);
  }

  /** Put the screen up. Resolves to any answer that a reload interrupted. @param {Child[]} buttons @param {Child} [banner] */
  async open(buttons, banner = null) {
    const [recovered] = await Promise.all([this.pending.recover(), this.showTill()]);
    const again = shortcut("Last receipt", "E", () => this.showLastReceipt(), {
      class: "quiet",
    });
    const tools = h(
      "section",
      { class: "panel stack tools" },
      this.scanner.element,
      pocket(this.scanning.papers, this.scanner.scan),
      ...buttons,
      again,
    );
    const main = h(
      "main",
      { class: "counter" },
      h("div", { class: "stack" }, tools, this.till),
      h("div", { class: "stack" }, banner, this.surface),
    );
    present(byId("screen"), this.shift.bar, main);
    this.clear();
    if (!/^\/(tills|changes|payouts)/.test(recovered?.path ?? "")) return recovered;
    await this.pending.acknowledge();
    return null;
  }

  clear() {
    const advice = h("p", { class: "muted" }, this.scanning.advice);
    fill(this.surface, h("section", { class: "panel waiting" }, h("h2", {}, "Ready for the next player"), advice));
    this.scanner.clear();
    this.scanner.focus();
    return ++this.turn;
  }

  /** What lay there goes at once, so that a quick shortcut cannot act on the wrong customer. @param {() => Promise<Child>} load */
  async lay(load) {
    const turn = this.clear();
    const content = await load();
    if (turn === this.turn) fill(this.surface, content);
  }

  nextButton() {
    return shortcut("Next player", "Q", () => this.clear(), { class: "quiet" });
  }

  /** @param {string} reference */
  lookUp(reference) {
    return this.lay(async () => {
      const visit = { reference, account: await this.api.post("/accounts/lookups", { account: reference }) };
      const print = shortcut(
        "Print statement",
        "S",
        () => printStatement(this.api, this.shift.member.venue?.name ?? "", visit).then(this.scanner.focus),
        { class: "quiet" },
      );
      /** @param {import("./types.js").Line} line */
      const correct = async (line) => {
        await askReversal(this.pending, line.transaction_id, line.kind, line.amount_cents);
        await this.lookUp(reference).catch(tellRefusal);
      };
      const heading = h("div", { class: "row spread" }, h("h2", {}, "Statement"), print);
      return [
        this.accountPanel(visit),
        h("div", { class: "stack extra" }, await this.scanning.also?.(visit)),
        h("section", { class: "panel stack" }, heading, await statement(this.api, visit, correct)),
      ];
    });
  }

  /** @param {Visit} visit */
  accountPanel(visit) {
    const { kind, number, slip, holder, terminal, ...account } = visit.account;
    const closed = account.closed_at !== null;
    const standing = account.closed_at
      ? `Closed ${dateTime(account.closed_at)}`
      : terminal
        ? `Signed in at ${terminal}`
        : "Open";
    const name = h(
      "div",
      {},
      h("p", { class: "label" }, { hall: "Account", web: "Web account", voucher: "Voucher" }[kind]),
      h("h2", { class: "figure" }, kind === "voucher" ? slip : accountNumber(number)),
    );
    const balance = h(
      "div",
      { class: "amount" },
      h("p", { class: "label" }, "Balance"),
      h("p", { class: "figure good" }, money(account.balance_cents)),
    );
    const details = `Opened ${dateTime(account.opened_at)}${holder ? ` · ${holder.name}` : kind === "hall" ? ` · Slip ${slip}` : ""}`;
    /** @type {typeof ACTS.hall} */
    const restore = account.lapsed_cents ? [[`Restore ${money(account.lapsed_cents)}`, "R", acts.restoreCredits]] : [];
    const buttons = [...ACTS[kind], ...restore].map(([label, letter, act]) =>
      shortcut(label, letter, () => this.complete(act(this.pending, visit)), { disabled: closed }),
    );
    return h(
      "section",
      { class: "panel stack", "aria-label": "Account" },
      h("div", { class: "row spread", role: "status" }, name, balance),
      h("p", { class: "row muted" }, h("span", { class: `tag ${closed ? "off" : "on"}` }, standing), details),
      account.excluded_until &&
        h("p", { class: "note" }, `Self-excluded until ${dateTime(account.excluded_until)}. Cash out only.`),
      h("div", { class: "acts" }, buttons, this.nextButton()),
    );
  }

  /** @param {Receipt | undefined | Promise<Receipt | undefined>} asked */
  async complete(asked) {
    const receipt = await asked;
    if (receipt) {
      this.clear();
      this.showTill();
      this.showLastReceipt = () => showReceipt({ ...receipt, control_number: null, barcode: null });
      await showReceipt(receipt);
      this.pending.finish(receipt.control_number !== null);
      if (receipt.kind !== "voucher") await this.lookUp(receipt.account_number).catch(tellRefusal);
    }
    this.scanner.focus();
  }

  async showTill() {
    const after = () => this.showTill().then(this.scanner.focus);
    fill(this.till, ...(await ownTill(this.pending, this.shift.member, after)));
  }
}
