// The game on the page that checks a draw.

import { replayBingo } from "../../../../rounds/screens/verify/replay.js";
import { LAYOUT } from "../parts.js";

/** @type {import("../../../../rounds/screens/verify/replay.js").Display} */
const display = {
  replay: (proven) => replayBingo(LAYOUT, proven),
  limits: () => ["Starship's closing entropy comes from the terminal, which runs the operator's code."],
};
export default display;
