// Keno on the page that checks a draw.

import { part } from "../../../../rounds/screens/verify/replay.js";

/** @type {import("../../../../rounds/screens/verify/replay.js").Display} */
const display = {
  replay: ({ header, wager }) => [
    part("Drawn", header.outcome.balls.join(", ")),
    wager && part("Your numbers", wager.cards.join(", ")),
  ],
  limits: () => [],
};
export default display;
