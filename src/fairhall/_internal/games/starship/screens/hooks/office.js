import { Refusal } from "../../../../http/screens/api.js";
import { h } from "../../../../http/screens/dom.js";
import { moneyField, numberField, row, select } from "../../../../http/screens/forms/fields.js";
import { readMoney, shortMoney } from "../../../../http/screens/format.js";

/** @typedef {{name: string, pattern: {title: string}, price_cents: number, tiers: {within_calls: number, prize_cents: number}[]}} Table */

const MOST_TIERS = 8;

/** One table is shown at a time, and changes to any of them are kept. @type {import("../../../../office/changes/screens/terms.js").Editor} */
function editTerms(/** @type {{tables: Table[]}} */ { tables }) {
  /** @param {Table} table */
  const places = (table) => [...Array(Math.min(MOST_TIERS, table.tiers.length + 1)).keys()];
  const sheets = tables.map((table, at) => {
    const tiers = places(table).map((place) =>
      row(
        numberField(
          `Tier ${place + 1}: within calls`,
          `calls-${at}-${place}`,
          table.tiers[place]?.within_calls ?? null,
          { required: false },
        ),
        moneyField(`Tier ${place + 1}: prize`, `prize-${at}-${place}`, table.tiers[place]?.prize_cents, {
          required: false,
        }),
      ),
    );
    return h("div", { class: "stack", hidden: at > 0 }, tiers);
  });
  const chooser = select(
    "Prize table",
    "table",
    tables.map((table, at) => [at, `${table.pattern.title} at ${shortMoney(table.price_cents)}`]),
  );
  chooser.addEventListener("change", ({ target }) =>
    sheets.forEach((sheet, at) => (sheet.hidden = String(at) !== /** @type {HTMLSelectElement} */ (target).value)),
  );

  /** @param {import("../../../../http/screens/forms/forms.js").Values} value @param {Table} table @param {number} at */
  function readTiers(value, table, at) {
    return places(table).flatMap((place) => {
      const [calls, prize] = [value(`calls-${at}-${place}`), value(`prize-${at}-${place}`).trim()];
      if (!calls !== !prize)
        throw new Refusal(
          422,
          "half-tier",
          `${table.pattern.title}, tier ${place + 1}: give both figures, or neither to leave the tier out.`,
        );
      return calls ? [{ within_calls: Number(calls), prize_cents: readMoney(prize) }] : [];
    });
  }

  return {
    fields: [chooser, ...sheets],
    read: (/** @type {import("../../../../http/screens/forms/forms.js").Values} */ value) => ({
      tables: tables.map((table, at) => ({
        name: table.name,
        price_cents: table.price_cents,
        tiers: readTiers(value, table, at),
      })),
    }),
  };
}

export default {
  editTerms,
  whenWithdrawn: "A Starship game in play will wait until the game is offered again, or its account is closed.",
};
