import { moneyField, numberField, rateField, readFigures, row } from "../../../../http/screens/forms/fields.js";

/** @type {import("../../../../office/changes/screens/terms.js").Editor} */
function editTerms(terms) {
  /** @param {string} label @param {string} name */
  const whole = (label, name) => numberField(label, name, terms[name]);
  const fields = [
    row(
      rateField("Pool", "pool_rate", terms.pool_rate),
      rateField("Bad Beat", "jackpot_rate", terms.jackpot_rate),
      rateField("Commission", "commission_rate", terms.commission_rate),
    ),
    row(
      moneyField("Bad Beat restarts from", "jackpot_restart_cents", terms.jackpot_restart_cents),
      whole("Tickets in a draw for an account", "tickets_per_account"),
    ),
    row(
      whole("Seconds between draws", "interval_seconds"),
      whole("Cut-off, seconds before", "cutoff_seconds"),
      whole("Pause in the deal, seconds", "street_seconds"),
    ),
  ];
  return { fields, read: (value) => readFigures(value, Object.keys(terms)) };
}

export default { editTerms };
