// The state of the draws, kept fresh, with the server's clock.

import { Api } from "../../../http/screens/api.js";
import { h } from "../../../http/screens/dom.js";
import { minutesAndSeconds, money, plural } from "../../../http/screens/format.js";
import { follow } from "../../../http/screens/live.js";

/** @typedef {import("./types.js").Board} Board */
/** @typedef {import("./types.js").Draw} Draw */

const POOL_REFRESH_MS = 4000; // Sales are not announced one by one.

/** It gives "change" when the board has been read again, and "tick" a few times a second. */
export class LiveBoard extends EventTarget {
  api = new Api();
  readAt = performance.now();

  /** @param {Board} board */
  constructor(board) {
    super();
    this.board = board;
    follow(null, () => this.read(), ["holdem"]);
    this.poll();
    setInterval(() => this.dispatchEvent(new Event("tick")), 250);
  }

  static async open() {
    return new LiveBoard(await new Api().get("/holdem"));
  }

  poll() {
    setTimeout(() => this.read().finally(() => this.poll()), POOL_REFRESH_MS);
  }

  async read() {
    /** @type {Board} */
    const board = await this.api.get("/holdem");
    if (Date.parse(board.now) < Date.parse(this.board.now)) return; // A later answer overtook this one.
    this.board = board;
    this.readAt = performance.now();
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event("tick"));
  }

  /** @param {string} moment */
  secondsUntil(moment) {
    return (Date.parse(moment) - Date.parse(this.board.now) - (performance.now() - this.readAt)) / 1000;
  }

  /** The draws that can be bought now, soonest first. */
  get onSale() {
    return !this.board.closed_because
      ? this.board.coming.filter((draw) => draw.state === "open" && this.secondsUntil(draw.closes_at) > 0)
      : [];
  }

  /** Draw now, and again at each event of this kind for as long as the element is on the page. @param {"change" | "tick"} kind @param {Element} element @param {() => void} draw */
  keep(kind, element, draw) {
    let wasShown = false; // It may be some requests yet before the element is put on the page.
    const again = () => {
      if (wasShown && !element.isConnected) return this.removeEventListener(kind, again);
      wasShown = element.isConnected;
      draw();
    };
    this.addEventListener(kind, again);
    draw();
  }
}

/** @param {string} label @param {string} [style] */
export function meter(label, style = "") {
  const [name, figure, note] = [
    h("p", { class: "label" }, label),
    h("p", { class: "reading" }),
    h("p", { class: "muted" }),
  ];
  return {
    element: h("div", { class: `meter ${style}` }, name, figure, note),
    /** @param {string} reading @param {string} [detail] @param {string} [title] */
    show(reading, detail = "", title = label) {
      for (const [part, text] of /** @type {const} */ ([
        [name, title],
        [figure, reading],
        [note, detail],
      ]))
        if (part.textContent !== text) part.textContent = text;
    },
  };
}

/** The countdown, the pool and the jackpot. @param {LiveBoard} live */
export function meters(live) {
  const [clock, pool, jackpot] = [meter("Next draw"), meter("Prize pool"), meter("Bad Beat jackpot", "gold")];
  const element = h(
    "section",
    { class: "meters", "aria-label": "The next draw" },
    clock.element,
    pool.element,
    jackpot.element,
  );
  live.keep("tick", element, () => {
    const { coming, next_draw_at: next, jackpot_cents: jackpotCents, closed_because: closed } = live.board;
    const draw = coming[0];
    jackpot.show(money(jackpotCents), "For four of a kind that loses");
    if (!draw || !next) {
      clock.show("Closed", "No draws are on sale");
      return pool.show(money(0));
    }
    const closing = live.secondsUntil(draw.closes_at);
    const sales = closed
      ? "Sales are stopped"
      : closing > 0
        ? `Sales close in ${minutesAndSeconds(closing)}`
        : "Sales have closed";
    clock.show(minutesAndSeconds(live.secondsUntil(next)), sales, `Next: draw ${draw.number}`);
    const pooled = live.board.dealing ?? draw;
    pool.show(money(pooled.pool_cents ?? 0), `${plural(pooled.tickets_sold, "ticket")} in draw ${pooled.number}`);
  });
  return element;
}
