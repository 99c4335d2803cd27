import { facts, h } from "../lib/dom.js";
import { accountNumber, dateTime, money } from "../lib/format.js";
import { controlNumber, paper, print } from "../lib/paper.js";
import { handOver } from "../lib/pocket.js";
import { bigFigure, printout } from "../lib/printout.js";
import { shortcut } from "../lib/scanner.js";

/** @typedef {import("./types.js").Receipt} Receipt */

/** For each act: the dialog's title, the paper's title, and what happens to the cash. */
const WORDING = {
  open: { done: "Account opened", paper: "Bingo account slip", cash: "Cash taken" },
  "top-up": { done: "Topped up", paper: "Top-up receipt", cash: "Cash taken" },
  "cash-out": { done: "Cashed out", paper: "Cash-out receipt", cash: "Cash to pay" },
  close: { done: "Account closed", paper: "Closing receipt", cash: "Cash to pay" },
  "replace-slip": { done: "Slip replaced", paper: "Bingo account slip (replacement)", cash: "" },
  "reset-pin": { done: "PIN reset", paper: "PIN reset receipt", cash: "" },
  "restore-credits": { done: "Credits restored", paper: "Restored credits receipt", cash: "" },
};

const VOUCHER_WORDING = {
  ...WORDING,
  open: { ...WORDING.open, done: "Voucher sold", paper: "Kiosk voucher" },
  close: { ...WORDING.close, done: "Voucher cashed" },
};

/** @param {Receipt} receipt */
function wording({ kind, act }) {
  return (kind === "voucher" ? VOUCHER_WORDING : WORDING)[act];
}

/** The control number goes on the paper and never on the screen. @param {Receipt} receipt @param {boolean} forPrinter */
function sheet(receipt, forPrinter) {
  const { paper: title, cash } = wording(receipt);
  const { control_number: digits, barcode } = receipt;
  const isVoucher = receipt.kind === "voucher";
  const advice = isVoucher
    ? "Treat this as cash: whoever holds it can spend it. It works only here."
    : "Keep this slip, and keep your PIN to yourself. The account works only at this hall.";
  return paper(
    receipt.venue,
    title,
    !isVoucher &&
      h("p", {}, "Account number", h("br"), h("span", { class: "big" }, accountNumber(receipt.account_number))),
    facts([
      ["Date", dateTime(receipt.at)],
      ["Cashier", receipt.cashier],
      receipt.transaction_id !== null && ["Transaction", receipt.transaction_id],
      receipt.rounding_cents !== 0 && ["Rounding", money(receipt.rounding_cents)],
      cash !== "" && [cash.replace("to pay", "paid"), money(receipt.cash_cents)],
      ["Balance", money(receipt.balance_cents)],
      receipt.slip !== null && [isVoucher ? "Voucher" : "Slip", receipt.slip],
    ]),
    digits &&
      barcode &&
      (forPrinter
        ? controlNumber(digits, barcode)
        : h("p", { class: "withheld" }, "The barcode and control number show only on paper.")),
    digits && h("p", { class: "fine" }, advice),
  );
}

/** Show a receipt until the cashier is done with it. @param {Receipt} receipt */
export function showReceipt(receipt) {
  const { done, cash } = wording(receipt);
  const { control_number: digits } = receipt;
  const noun = receipt.kind === "voucher" ? "Voucher" : "Slip";
  if (digits) handOver(`${noun} ${receipt.slip?.slice(-4)}, ${receipt.venue}`, digits);
  return printout(done, sheet(receipt, false), (close) => {
    const finish = shortcut(digits ? `${noun} is printed` : "Done", "D", close, {
      class: "primary",
      disabled: digits !== null,
    });
    function printIt() {
      print(sheet(receipt, true));
      finish.disabled = false;
    }
    return [
      cash !== "" && bigFigure(cash, money(receipt.cash_cents)),
      digits && h("p", {}, "Print it and hand it over. Once you confirm that it printed, it cannot be printed again."),
      h(
        "div",
        { class: "buttons" },
        shortcut(digits ? `Print ${noun.toLowerCase()}` : "Print receipt", "P", printIt),
        finish,
      ),
    ];
  });
}
