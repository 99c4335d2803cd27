// A Jackpot's slip, at a hall's cashier and at the Prize Payout Office.

import {
  checkJackpot,
  isJackpotSlip,
  jackpotPanels,
  showCorrected,
  showJackpotPapers,
  showSlipAtHall,
} from "../jackpots.js";

/** @type {import("../../../../office/counter/screens/cashier/desk.js").PrizePaper} */
const paper = {
  isOne: isJackpotSlip,
  paths: /^\/big\//,
  atHall: { scanned: showSlipAtHall, panels: jackpotPanels, showAnswer: showJackpotPapers },
  atCounter: { scanned: checkJackpot, showAnswer: showCorrected },
};
export default paper;
