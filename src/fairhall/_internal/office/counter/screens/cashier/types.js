/**
 * @typedef {object} Receipt
 * @property {"open" | "top-up" | "cash-out" | "close" | "replace-slip" | "reset-pin" | "restore-credits"} act
 * @property {string} at
 * @property {string} venue
 * @property {string} cashier
 * @property {Kind} kind
 * @property {string} account_number
 * @property {number} balance_cents
 * @property {string | null} slip
 * @property {number | null} transaction_id
 * @property {number} cash_cents
 * @property {number} rounding_cents
 * @property {string | null} control_number
 * @property {string | null} barcode
 */

/** @typedef {{kind: Kind, number: string, lapsed_cents: number, excluded_until: string | null, balance_cents: number, opened_at: string, closed_at: string | null, slip: string | null, terminal: string | null, holder: {name: string, born_on: string} | null, held_cents: number, is_older_than_loss: boolean, unfinished: string[]}} Account */
/** @typedef {"hall" | "voucher" | "web"} Kind */
/** @typedef {{line: number, transaction_id: number, at: string, kind: string, game: string | null, round_id: number | null, round_number: number | null, amount_cents: number, balance_cents: number}} Line */
/** @typedef {{change_id: number, state: "waiting" | "applied", kind: string, transaction_id: number, keyed_cents: number, correct_cents: number, reason: string, proposed_by: string, proposed_by_id: number, approved_by: string | null, at: string, correction_id: number | null}} Correction */

/**
 * The account at the counter, and the number that was scanned or typed for it.
 * @typedef {{account: Account, reference: string}} Visit
 */

export {};
