// A hall's games, kept fresh from its events.

import { minutesAndSeconds, plural } from "../../../http/screens/format.js";

/** @typedef {import("./types.js").Hall} Hall */

const SALES_REFRESH_MS = 2500; // Sales are not announced one by one.

export class LiveHall {
  readAt = performance.now();
  /** Called whenever anything has changed. */
  changed = () => {};

  /** @param {import("../../../http/screens/api.js").Api} api @param {Hall} hall */
  constructor(api, hall) {
    this.api = api;
    this.hall = hall;
  }

  /** @param {import("../../../http/screens/api.js").Api} api */
  static async open(api) {
    return new LiveHall(api, await api.get("/big"));
  }

  /** @param {() => boolean} wanted @param {AbortSignal} [until] */
  poll(wanted, until) {
    setTimeout(async () => {
      if (until?.aborted) return;
      if (wanted()) await this.read();
      this.poll(wanted, until);
    }, SALES_REFRESH_MS);
  }

  async read() {
    /** @type {Hall} */
    const hall = await this.api.get("/big");
    if (Date.parse(hall.now) < Date.parse(this.hall.now)) return;
    const [was, is] = [this.hall.playing, hall.playing];
    if (was && is && was.id === is.id) {
      // A ball or a mark may have arrived while this answer was on its way.
      if (was.balls.length > is.balls.length) is.balls = was.balls;
      for (const card of is.cards)
        card.marked = [
          ...new Set([...card.marked, ...(was.cards.find((old) => old.serial === card.serial)?.marked ?? [])]),
        ];
    }
    this.hall = hall;
    this.readAt = performance.now();
    this.changed();
  }

  /** A call carries its ball, so most calls need no request. @param {import("../../../http/screens/live.js").LiveEvent} event */
  hear({ kind, data }) {
    const game = this.hall.playing;
    if (kind !== "big-call" || game?.id !== data.round_id || !game || data.call !== game.balls.length + 1)
      return void this.read();
    game.balls = [...game.balls, data.ball];
    this.changed();
    if (
      game.prizes.some((prize) => prize.open && (prize.winners.length || data.call > (prize.within_calls ?? Infinity)))
    )
      this.read();
  }

  /** When the game on sale will start, in words. */
  get nextGame() {
    const { selling, playing, closed_because: closed, now } = this.hall;
    if (closed || !selling) return closed ?? "Sales have not opened yet.";
    if (playing) return `Game ${selling.number} follows this one`;
    if (selling.players < selling.least_players)
      return `Game ${selling.number} needs ${plural(selling.least_players - selling.players, "more player")}`;
    if (!selling.starts_at) return `Game ${selling.number} starts when the caller is ready`;
    const seconds = (Date.parse(selling.starts_at) - Date.parse(now) - (performance.now() - this.readAt)) / 1000;
    return `Game ${selling.number} starts in ${minutesAndSeconds(seconds)}`;
  }
}
