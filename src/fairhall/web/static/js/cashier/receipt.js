import { modal } from "../lib/dialog.js";
import { button, facts, h } from "../lib/dom.js";
import { accountNumber, dateTime, money } from "../lib/format.js";
import { clearPrinter, controlNumber, paper, print } from "../lib/paper.js";

/** @typedef {import("./types.js").Receipt} Receipt */

/** For each act: the dialog's title, the paper's title, and what happens to the cash. */
const WORDING = {
  open: { done: "Account opened", paper: "Bingo account slip", cash: "Cash taken" },
  "top-up": { done: "Topped up", paper: "Top-up receipt", cash: "Cash taken" },
  "cash-out": { done: "Cashed out", paper: "Cash-out receipt", cash: "Cash to pay" },
  close: { done: "Account closed", paper: "Closing receipt", cash: "Cash to pay" },
  "replace-slip": { done: "Slip replaced", paper: "Bingo account slip (replacement)", cash: "" },
  "reset-pin": { done: "PIN reset", paper: "PIN reset receipt", cash: "" },
};

/** The control number goes on the paper and never on the screen. @param {Receipt} receipt @param {boolean} forPrinter */
function sheet(receipt, forPrinter) {
  const { paper: title, cash } = WORDING[receipt.act];
  const { control_number: digits, barcode } = receipt;
  return paper(
    receipt.venue,
    title,
    h("p", {}, "Account number", h("br"), h("span", { class: "big" }, accountNumber(receipt.account_number))),
    facts([
      ["Date", dateTime(receipt.at)],
      ["Cashier", receipt.cashier],
      receipt.transaction_id !== null && ["Transaction", receipt.transaction_id],
      receipt.rounding_cents !== 0 && ["Rounding", money(receipt.rounding_cents)],
      cash !== "" && [cash.replace("to pay", "paid"), money(receipt.cash_cents)],
      ["Balance", money(receipt.balance_cents)],
      ["Slip", receipt.slip],
    ]),
    digits &&
      barcode &&
      (forPrinter
        ? controlNumber(digits, barcode)
        : h("p", { class: "withheld" }, "The barcode and control number show only on paper.")),
    digits &&
      h("p", { class: "fine" }, "Keep this slip, and keep your PIN to yourself. The account works only at this hall."),
  );
}

/**
 * Show a receipt until the cashier is done with it.
 * @param {import("../lib/pending.js").Pending} pending
 * @param {Receipt} receipt
 */
export async function showReceipt(pending, receipt) {
  const { done, cash } = WORDING[receipt.act];
  const isSlip = receipt.control_number !== null;
  await modal(
    done,
    (close) => {
      const finish = button(isSlip ? "Slip is printed" : "Done", close, {
        class: "primary",
        disabled: isSlip,
        autofocus: !isSlip,
      });
      function printIt() {
        print(sheet(receipt, true));
        finish.disabled = false;
        finish.focus();
      }
      const advice = h(
        "div",
        { class: "stack" },
        cash !== "" &&
          h("div", {}, h("p", { class: "label" }, cash), h("p", { class: "figure" }, money(receipt.cash_cents))),
        isSlip &&
          h("p", {}, "Print the slip and hand it over. Once you confirm that it printed, it cannot be printed again."),
        h(
          "div",
          { class: "buttons" },
          button(isSlip ? "Print slip" : "Print receipt", printIt, { autofocus: isSlip }),
          finish,
        ),
      );
      return [h("div", { class: "printout" }, sheet(receipt, false), advice)];
    },
    { style: "wide", insistent: isSlip },
  );
  clearPrinter();
  await pending.finish(isSlip);
}
