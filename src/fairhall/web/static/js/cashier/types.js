/**
 * @typedef {object} Receipt
 * @property {"open" | "top-up" | "cash-out" | "close" | "replace-slip" | "reset-pin"} act
 * @property {string} at
 * @property {string} venue
 * @property {string} cashier
 * @property {string} account_number
 * @property {number} balance_cents
 * @property {string} slip
 * @property {number | null} transaction_id
 * @property {number} cash_cents
 * @property {number} rounding_cents
 * @property {string | null} control_number
 * @property {string | null} barcode
 */

/** @typedef {{number: string, balance_cents: number, opened_at: string, closed_at: string | null, slip: string, terminal: string | null}} Account */
/** @typedef {{line: number, at: string, kind: string, game: string | null, round_id: number | null, amount_cents: number, balance_cents: number}} Line */

/**
 * The account at the counter, and the number that was scanned or typed for it.
 * @typedef {{account: Account, reference: string}} Visit
 */

export {};
