import {
  allow,
  completedOn,
  dealCard,
  patternShape,
  prize,
  tiersShape,
} from "../../../../rounds/screens/verify/checks/bingo.js";
import { insist } from "../../../../rounds/screens/verify/checks/failure.js";
import { closingStream, shuffle } from "../../../../rounds/screens/verify/checks/generator.js";
import { at, range, sorted } from "../../../../rounds/screens/verify/checks/lists.js";
import { exactly, having, list, oneOf, text, whole } from "../../../../rounds/screens/verify/checks/shapes.js";

/** @typedef {import("../../../../rounds/screens/verify/checks/types.js").Sealed} Sealed */

const COLUMNS = [1, 16, 31, 46, 61].map((first) => range(first, 15));
const CENTRE = 12;
const MOST_CARDS = 20;

/**
 * @param {{pattern: import("../../../../rounds/screens/verify/checks/types.js").Pattern, tiers: import("../../../../rounds/screens/verify/checks/bingo.js").Tier[]}} settings
 * @param {{serial: number, cards: number[]}[]} cards
 * @param {number[]} balls
 */
export function judge({ pattern, tiers }, cards, balls) {
  return cards.flatMap(({ serial, cards: numbers }) => {
    const call = completedOn(pattern, numbers, balls);
    const tier = tiers.find((tier) => tier.within_calls >= call);
    return tier ? [{ serial, call, prize_cents: tier.prize_cents }] : [];
  });
}

/** @param {Sealed} header @param {number} serial */
async function deal({ seed }, serial) {
  return (await dealCard(seed, "starship/card", serial, COLUMNS)).with(CENTRE, 0);
}

/** @param {Sealed} header @param {number[]} serials Every winner's, at least. */
async function result(header, serials) {
  const { settings, seal } = header;
  const cards = await Promise.all(serials.map(async (serial) => ({ serial, cards: await deal(header, serial) })));
  const balls = await shuffle(closingStream(header, "starship/balls"), COLUMNS.flat());
  const prizes = judge(settings, cards, balls);
  const last =
    prizes.length === seal.count ? Math.max(...prizes.map((won) => won.call)) : at(settings.tiers, -1).within_calls;
  return { outcome: { balls: balls.slice(0, last) }, claims: [], prizes, pools_in: {}, pools_out: {} };
}

/** @type {import("../../../../rounds/screens/verify/checks/types.js").Game} */
const checks = {
  noun: "card",
  holds: "numbers",
  header: having({
    chain: oneOf(null),
    settings: exactly({ name: text, pattern: patternShape(25), price_cents: whole(1), tiers: tiersShape(75, 1) }),
  }),
  sealed: having({
    seal: having({ entropy_source: oneOf("terminal"), count: whole(1, MOST_CARDS) }),
  }),
  finished: having({ prizes: list(having({ serial: whole(1) })) }),
  deal: (header, wagers) => Promise.all(wagers.map(({ serial }) => deal(header, serial))),
  allow,
  result: (header, wagers) =>
    result(
      header,
      wagers.map(({ serial }) => serial),
    ),
  resultFromOne(header, { serial }) {
    const serials = new Set([serial, ...header.prizes.map((won) => won.serial)]);
    insist(serials.size <= header.seal.count, "The record's prizes name more cards than were sealed.");
    return result(header, sorted([...serials]));
  },
  prize,
  firstPools: () => ({}),
};
export default checks;
