/**
 * What every hall game shows of a round.
 * @typedef {object} Game
 * @property {number} id
 * @property {number} number
 * @property {"queued" | "selling" | "playing" | "finished" | "void"} state
 * @property {string} commitment
 * @property {number} price_cents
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
 * @property {{name: string, prize_cents: number}[]} prizes
 * @property {{serial: number, numbers: number[], marked: number[]}[]} cards
 * @property {string | null} kind
 * @property {string | null} not_before
 * @property {string | null} waiting_because
 */

/**
 * @template {Game} G
 * @typedef {{now: string, closed_because: string | null, programme: Programme, playing: G | null, selling: G | null, last: G | null, event_number: number, session: Session | null}} Lobby
 */

/** @typedef {{break_seconds: number | null, start_times: string[], call_seconds: number, most_cards: number}} Programme */
/** @typedef {{id: number, number: number, name: string, price_cents: number, intermission_minutes: number, own_cards: number}} Coming */
/** @typedef {{id: number, games: number, coming: Coming[]}} Session */
/** @typedef {{account_number: string, terminal: string | null, cards: number, serials: number[], link: string, missed_calls: number[]}} Entrant */

/** @typedef {import("../../accounts/screens/terminal/bingo.js").Layout & {firsts: number[]}} Layout Each letter has 15 balls, from its first. */
/** @typedef {{prize: string, serial: number, call: number, cents: number}} Win */

/**
 * What a game's `screens/hooks/hall.js` gives the console, the display and the dispute replay.
 * @template {Game} G
 * @typedef {object} Hooks
 * @property {Layout} layout
 * @property {() => HTMLElement} logo
 * @property {(game: G) => HTMLElement} prizeList
 * @property {(game: G) => Win[]} wins
 * @property {(game: G) => {name: string, draw: () => HTMLElement[]} | undefined} latestWin The wall draws it when its name changes.
 * @property {(api: import("../../http/screens/api.js").Api, game: G) => Promise<unknown>} spokenClaim
 */

export {};
