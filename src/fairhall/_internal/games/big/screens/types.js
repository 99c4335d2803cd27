/** @typedef {{serial: number, numbers: number[], call: number, level: number | null, prize_cents: number, must_be_claimed: boolean}} Winner */
/** @typedef {{name: string, pattern: {title: string, placements: number[][]}, prize_cents: number, within_calls: number | null, least_sales_cents: number, open: boolean, winners: Winner[]}} Prize */
/** @typedef {{name: string, call: number, level: number | null, prize_cents: number, must_be_claimed: boolean}} DelayedPrize */
/** @typedef {{serial: number, numbers: number[], marked: number[], delayed_prizes: DelayedPrize[]}} Card */

/**
 * @typedef {object} OwnParts
 * @property {number} most_cards
 * @property {{within_calls: number, prize_cents: number}[]} levels
 * @property {Prize[]} prizes
 * @property {Card[]} cards
 */

/** @typedef {Omit<import("../../../hall/screens/types.js").Game, keyof OwnParts> & OwnParts} Game */
/** @typedef {import("../../../hall/screens/live.js").LiveHall<Game>} LiveHall */

/** @typedef {{id: number, hall: string, game_number: number, serial: number, prize_cents: number, won_at: string, expires_at: string, state: string, winner: string | null, document: string | null, account_number: string, sentence: string, claim_form: string, control_number: string | null, barcode: string | null}} Jackpot */

export {};
