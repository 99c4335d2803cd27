import { facts, h } from "../../../../http/screens/dom.js";
import { dateTime, money, words } from "../../../../http/screens/format.js";
import { paper, print } from "../../../../http/screens/paper/paper.js";
import { bigFigure, printout } from "../../../../http/screens/paper/printout.js";
import { shortcut } from "../../../../http/screens/shortcuts.js";

/** @typedef {{kind: string, count: number, cash_cents: number, commission_cents: number}} Takings */

/** @type {Record<string, string>} */
const NAMES = {
  stake: "Ticket sales",
  raise: "Raises",
  prize: "Prizes paid",
  refund: "Refunds",
  deposit: "Vouchers, top-ups",
  "cash-out": "Cash-outs",
};

/** @param {import("../../../../staff/screens/shift.js").Shift} shift */
export async function showShiftTotal({ api, member }) {
  /** @type {{business_day: string, at: string, takings: Takings[]}} */
  const { business_day: day, at, takings } = await api.get("/tills/shift");
  const net = takings.reduce((sum, line) => sum + line.cash_cents, 0);
  const commission = takings.reduce((sum, line) => sum + line.commission_cents, 0);
  const sheet = () =>
    paper(
      member.venue?.name ?? "",
      "Shift total",
      facts([
        ["For", member.name],
        ["Business day", day],
        ["As at", dateTime(at)],
      ]),
      facts([
        ...takings.map(
          (line) => /** @type {[string, string]} */ ([NAMES[line.kind] ?? words(line.kind), money(line.cash_cents)]),
        ),
        ["Net cash", money(net)],
        ["Commission earned", money(commission)],
      ]),
    );
  await printout("Shift total", sheet(), (close) => [
    bigFigure("Net cash today", money(net)),
    h(
      "div",
      { class: "buttons" },
      shortcut("Print", "P", () => print(sheet())),
      shortcut("Done", "D", close, { class: "primary" }),
    ),
  ]);
}
