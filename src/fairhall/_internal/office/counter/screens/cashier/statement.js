import { GAMES } from "../../../../games/manifests.js";
import { button, fill, h, table } from "../../../../http/screens/dom.js";
import { accountNumber, dateTime, gameTitle, money, signedMoney, words } from "../../../../http/screens/format.js";
import { paper, print } from "../../../../http/screens/paper/paper.js";

/** @typedef {import("../../../../http/screens/api.js").Api} Api */
/** @typedef {import("./types.js").Line} Line */
/** @typedef {import("./types.js").Visit} Visit */

/** @param {{kind: string, game: string | null, round_number?: number | null}} line */
export function describe({ kind, game, round_number: number }) {
  if (!game) return kind === "reversal" ? "Correction" : words(kind);
  return `${gameTitle(game)} ${kind}${number ? `, ${GAMES[game]?.roundWord ?? "game"} ${number}` : ""}`;
}

/** @param {Api} api @param {Visit} visit @param {number} cursor @returns {Promise<import("../../../../http/screens/types.js").Page<Line>>} */
function page(api, visit, cursor) {
  return api.post(`/accounts/statements?limit=100&cursor=${cursor}`, { account: visit.reference });
}

/** The newest lines, with a button for more. @param {Api} api @param {Visit} visit @param {(line: Line) => import("../../../../http/screens/dom.js").Child} action */
export async function statement(api, visit, action) {
  const element = h("div", { class: "statement scroll", tabindex: 0, role: "region", "aria-label": "Statement lines" });
  /** @param {Line[]} shown @param {number} cursor */
  async function extend(shown, cursor) {
    const { items, next } = await page(api, visit, cursor);
    const lines = [...shown, ...items];
    const rows = lines.map((line) => [
      dateTime(line.at),
      describe(line),
      h("span", { class: line.amount_cents > 0 && "good" }, signedMoney(line.amount_cents)),
      money(line.balance_cents),
      action(line),
    ]);
    fill(
      element,
      table(["When", "What", ">Amount", ">Balance", "_Actions"], rows),
      next !== null && button("Earlier lines", () => extend(lines, next)),
    );
  }
  await extend([], 0);
  return element;
}

/** @param {Api} api @param {string} venue @param {Visit} visit */
export async function printStatement(api, venue, visit) {
  /** @type {Line[]} */
  const lines = [];
  for (let cursor = /** @type {number | null} */ (0); cursor !== null;) {
    const found = await page(api, visit, cursor);
    lines.push(...found.items);
    cursor = found.next;
  }
  const rows = lines
    .reverse()
    .map((line) => [
      [dateTime(line.at), h("br"), describe(line)],
      signedMoney(line.amount_cents),
      money(line.balance_cents),
    ]);
  print(
    paper(venue, `Statement of ${accountNumber(visit.account.number)}`, table(["Entry", ">Amount", ">Balance"], rows)),
  );
}
