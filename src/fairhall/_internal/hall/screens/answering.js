// A terminal's answers to its hall's calls, by which the server knows that the hall is receiving the game.

/**
 * A terminal with cards in the game answers each call. Any other answers when the server has heard from nobody. If
 * only players did, they could have a losing game voided by walking away together.
 * @param {import("../../http/screens/api.js").Api} terminal
 * @param {string} game
 * @param {string} kind The kind of event that the terminal has just heard.
 * @param {(() => Promise<import("./live.js").LiveHall<any>>) | null} lobby Its player's, if one is signed in.
 */
export async function answerCall(terminal, game, kind, lobby) {
  const answer = () => terminal.send("PUT", `/${game}/heard`);
  const is = (/** @type {string[]} */ ...names) => names.some((name) => kind === `${game}-${name}`);
  if (kind === "ready" || is("unanswered", "outage")) return void answer();
  if (!lobby || !is("start", "beacon", "call", "restart", "resume")) return;
  const { playing, selling } = (await lobby()).hall;
  if (!(is("start") ? selling : playing)?.cards.length) return;
  // A node that got its first answers at once would be late in sending the call to the rest. A hidden page's timers
  // may run a second late, which is a whole call at the fastest pace.
  if (is("call") && !document.hidden) setTimeout(answer, 100 + 200 * Math.random());
  else answer();
}
