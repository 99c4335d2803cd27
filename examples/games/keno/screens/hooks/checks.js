// The browser's own replay of a record. It shares no code with proof.py.

import { insist } from "../../../../rounds/screens/verify/checks/failure.js";
import { closingStream, shuffle } from "../../../../rounds/screens/verify/checks/generator.js";
import {
  anything,
  cents,
  exactly,
  having,
  list,
  oneOf,
  whole,
} from "../../../../rounds/screens/verify/checks/shapes.js";

/** @typedef {import("../../../../rounds/screens/verify/checks/types.js").Sealed} Sealed */
/** @typedef {import("../../../../rounds/screens/verify/checks/types.js").Wager} Wager */

const NUMBERS = Array.from({ length: 12 }, (_, place) => place + 1);

/** @param {Sealed} header @param {Wager[]} wagers @param {{serial: number}[]} [others] Prizes that are taken as read. */
async function result(header, wagers, others = []) {
  const balls = await shuffle(closingStream(header, "keno/balls"), NUMBERS, 4);
  const pays = [0, 0, header.settings.two_hits_cents, header.settings.three_hits_cents];
  const won = wagers.map(({ serial, cards }) => ({
    serial,
    prize_cents: pays[cards.filter((pick) => balls.includes(pick)).length],
  }));
  const prizes = [...others, ...won.filter((one) => one.prize_cents)].sort((one, other) => one.serial - other.serial);
  return { outcome: { balls }, claims: [], prizes, pools_in: {}, pools_out: {} };
}

/** @type {import("../../../../rounds/screens/verify/checks/types.js").Game} */
const checks = {
  noun: "ticket",
  holds: "numbers",
  header: having({
    chain: having({ stream: oneOf("keno") }),
    settings: exactly({
      price_cents: whole(1),
      two_hits_cents: cents,
      three_hits_cents: cents,
      interval_seconds: whole(1),
    }),
  }),
  sealed: anything,
  finished: having({ prizes: list(exactly({ serial: whole(1), prize_cents: cents })) }),
  deal: async (_, wagers) => wagers.map(({ cards }) => cards), // The player picks them.
  allow(header, { serial, cards, stake_cents: stake }, index) {
    const isPicked = cards.length === 3 && NUMBERS.filter((number) => cards.includes(number)).length === 3;
    insist(
      isPicked && serial === index + 1 && stake === header.settings.price_cents,
      `Ticket ${serial} could not have been sold.`,
    );
  },
  result,
  resultFromOne: (header, wager) =>
    result(
      header,
      [wager],
      header.prizes.filter((won) => won.serial !== wager.serial),
    ),
  prize: (header, wager) => header.prizes.find((won) => won.serial === wager.serial)?.prize_cents ?? 0,
  firstPools: () => ({}),
};
export default checks;
