// Keno at a terminal: its tile in the menu, and a board to pick from.

import { tellRefusal } from "../../../../http/screens/forms/dialog.js";
import { button, h, oneAtATime } from "../../../../http/screens/dom.js";
import { money } from "../../../../http/screens/format.js";
import { Pending } from "../../../../http/screens/pending.js";

/** @typedef {import("../../../../accounts/screens/terminal/seat.js").Seat} Seat */

async function tile() {
  const content = [h("strong", {}, "Little Keno"), h("span", { class: "button primary large" }, "Play")];
  return { content, unfinished: false };
}

/** @param {Seat} seat */
async function enter(seat) {
  const pending = new Pending(seat.api, "keno");
  if (await pending.recover()) pending.finish(false);
  const terms = await seat.api.get("/keno");
  const boxes = Array.from({ length: 12 }, () => /** @type {HTMLInputElement} */ (h("input", { type: "checkbox" })));
  const status = h("p", { role: "status" });

  async function buy() {
    const picks = boxes.flatMap((box, place) => (box.checked ? place + 1 : []));
    const ticket = await pending.complete("/keno/tickets", { picks, total_cents: terms.price_cents });
    seat.setBalance(ticket.balance_cents);
    status.textContent = `You have ticket ${ticket.serial} in round ${ticket.round_id}. A prize goes to your balance.`;
  }

  seat.setTools(button("Menu", seat.menu, { class: "quiet" }));
  const panel = h(
    "section",
    { class: "panel stack" },
    h("h2", {}, "Pick 3 numbers"),
    h("p", {}, `4 are drawn. 2 hits win ${money(terms.two_hits_cents)}, and 3 win ${money(terms.three_hits_cents)}.`),
    h(
      "div",
      { class: "row" },
      boxes.map((box, place) => h("label", { class: "check button" }, box, place + 1)),
    ),
    button(
      `Buy for ${money(terms.price_cents)}`,
      oneAtATime(() => buy().catch(tellRefusal)),
      { class: "primary large" },
    ),
    status,
  );
  seat.show(h("div", { class: "centred" }, panel));
}

/** @type {import("../../../../accounts/screens/terminal/seat.js").Game} */
const game = { name: "keno", tile, enter, whenIdle: "A keno ticket stays in its draw." };
export default game;
