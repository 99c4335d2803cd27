// Buying cards for every game that is left in the session, and handing them back.

import { modal } from "../../../http/screens/forms/dialog.js";
import { button, h, table } from "../../../http/screens/dom.js";
import { money, plural, shortMoney } from "../../../http/screens/format.js";
import { form } from "../../../http/screens/forms/forms.js";

/**
 * @param {import("../../../hall/screens/types.js").Session} session
 * @param {number} cards For each game.
 * @param {boolean} canBuy
 * @param {(path: string, body: object) => Promise<unknown>} send
 */
export function sessionDialog({ id, coming }, cards, canBuy, send) {
  const total = cards * coming.reduce((sum, game) => sum + game.price_cents, 0);
  const rows = coming.map((game) => [game.number, game.name, shortMoney(game.price_cents), game.own_cards]);
  const list = h(
    "div",
    { class: "scroll session-games", tabindex: 0, role: "region", "aria-label": "Games" },
    table(["Game", "Kind", ">A card", ">Your cards"], rows),
  );
  const advice = "You must be here to mark them. Cards in a game that is not played are refunded.";
  return modal("The whole session", (close) => {
    /** @param {string} verb @param {string} path @param {object} body */
    const action = (verb, path, body) => form([], verb, () => send(`/big/sessions/${id}/${path}`, body).then(close));
    const buy = `Buy ${plural(cards, "card")} a game for ${money(total)}`;
    const refund = coming.some((game) => game.own_cards) && action("Refund all my cards", "refunds", {});
    if (refund) refund.querySelector("button")?.classList.remove("primary");
    return [
      list,
      h("p", { class: "muted" }, advice),
      canBuy && action(buy, "cards", { cards, total_cents: total }),
      refund,
      h("div", { class: "buttons" }, button("Close", close, { class: "quiet", autofocus: true })),
    ];
  });
}
