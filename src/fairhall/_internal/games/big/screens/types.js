/** @typedef {{serial: number, numbers: number[], call: number, level: number | null, prize_cents: number, must_be_claimed: boolean}} Winner */
/** @typedef {{name: string, pattern: {title: string, placements: number[][]}, prize_cents: number, within_calls: number | null, least_sales_cents: number, open: boolean, winners: Winner[]}} Prize */
/** @typedef {{name: string, call: number, level: number | null, prize_cents: number, must_be_claimed: boolean}} DelayedPrize */
/** @typedef {{serial: number, numbers: number[], marked: number[], delayed_prizes: DelayedPrize[]}} Card */

/**
 * @typedef {object} Game
 * @property {number} id
 * @property {number} number
 * @property {"queued" | "selling" | "playing" | "finished" | "void"} state
 * @property {string} commitment
 * @property {number} price_cents
 * @property {number} most_cards
 * @property {number} least_players
 * @property {number} players
 * @property {number} cards_sold
 * @property {string | null} starts_at
 * @property {string | null} ended_at
 * @property {number} call_seconds
 * @property {boolean} held
 * @property {boolean} outage
 * @property {string | null} void_reason
 * @property {number[]} balls
 * @property {{within_calls: number, prize_cents: number}[]} levels
 * @property {Prize[]} prizes
 * @property {Card[]} cards
 * @property {string | null} kind
 * @property {string | null} not_before
 * @property {string | null} waiting_because
 */

/** @typedef {{break_seconds: number | null, start_times: string[], call_seconds: number, most_cards: number}} Programme */
/** @typedef {{now: string, closed_because: string | null, programme: Programme, playing: Game | null, selling: Game | null, last: Game | null, event_number: number, session: Session | null}} Hall */
/** @typedef {{id: number, number: number, name: string, price_cents: number, intermission_minutes: number, own_cards: number}} Coming */
/** @typedef {{id: number, games: number, coming: Coming[]}} Session */

/** @typedef {{id: number, hall: string, game_number: number, serial: number, prize_cents: number, won_at: string, expires_at: string, state: string, winner: string | null, document: string | null, account_number: string, sentence: string, claim_form: string, control_number: string | null, barcode: string | null}} Jackpot */
/** @typedef {{account_number: string, terminal: string | null, cards: number, serials: number[], link: string, missed_calls: number[]}} Entrant */

export {};
