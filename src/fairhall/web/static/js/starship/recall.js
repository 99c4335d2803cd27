import { tell } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { dateTime, money, plural, shortMoney, timeOfDay } from "../lib/format.js";
import { bingoCard, calledBalls, cardGrid } from "../terminal/bingo.js";
import { LAYOUT, commitment, look, nearestFirst } from "./parts.js";

/** @typedef {import("./types.js").Game} Game */

/** @param {import("../lib/api.js").Api} api */
export async function showRecall(api) {
  /** @type {Game[]} */
  const games = await api.get("/starship/games");
  if (!games[0]) return tell("Your last games", [h("p", { class: "empty" }, "You have not finished a game yet.")]);
  const detail = h("div", { class: "stack" });
  const tabs = games.map((game) =>
    button([h("span", {}, `${timeOfDay(game.ended_at ?? "")} ${game.title}`), money(game.won_cents)], () => show(game)),
  );

  /** @param {Game} game */
  function show(game) {
    tabs.forEach((tab, place) => (tab.ariaPressed = String(games[place] === game)));
    const grid = cardGrid(LAYOUT);
    grid.arrange(
      nearestFirst(game.cards).map((card) => {
        const { element, paint } = bingoCard(LAYOUT, card.numbers);
        paint(
          card.won_on_call
            ? { ...look(game, card), caption: `${money(card.prize_cents)}, ball ${card.won_on_call}` }
            : { ...look(game, card), caption: "No prize", style: "" },
        );
        return element;
      }),
    );
    const summary = `${dateTime(game.ended_at ?? "")} · ${plural(game.cards.length, "card")} at ${shortMoney(game.price_cents)} · Staked ${money(game.stake_cents)} · Won ${money(game.won_cents)}`;
    fill(detail, h("h3", {}, summary), calledBalls(LAYOUT, game.balls), grid.element, commitment(game));
  }

  show(games[0]);
  return tell(
    "Your last games",
    [h("div", { class: "recall" }, h("div", { class: "stack games" }, tabs), detail)],
    "full",
  );
}
