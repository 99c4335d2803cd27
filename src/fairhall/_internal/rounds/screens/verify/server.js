// Answers are kept as they were sent, because the checks read a record more strictly than lib/api.js does.

import { Refusal } from "../../../http/screens/api.js";
import { sleep } from "../../../http/screens/dom.js";
import { reportLink } from "../../../http/screens/link.js";

/** @param {number} round */
export const recordAddress = (round) => `/api/v1/rounds/${round}/record`;

/** @param {AbortSignal} until */
export const fetchKey = (until) => download("/api/v1/public-key", until);

/** The witnesses, beacons and removals that the server says it has had. @param {AbortSignal} until */
export async function fetchWitnesses(until) {
  /** @type {{witness_keys: string[], removals: string[], beacons: import("./checks/witness.js").Beacon[]}} */
  const { witness_keys: keys, removals, beacons } = JSON.parse(await (await download("/api/v1/witness", until)).text());
  return { witnessPems: keys.map((pem) => new Blob([pem])), removals, beacons };
}

/** A wager's proof, or without a serial the round's record. @param {import("./checks/types.js").Asked} asked @param {AbortSignal} until */
export function fetchEvidence({ round = 0, serial }, until) {
  return download(serial ? `/api/v1/rounds/${round}/wagers/${serial}` : recordAddress(round), until);
}

/** Asks until the server answers. After `until`, no answer comes. @param {string} address @param {AbortSignal} until @returns {Promise<Blob>} */
async function download(address, until) {
  const request = Symbol(address);
  for (let tries = 1; !until.aborted; tries++) {
    const answer = await attempt(address, until);
    if (until.aborted) break;
    reportLink(request, answer !== null);
    if (answer instanceof Refusal) throw answer;
    if (answer) return answer;
    await sleep(Math.min(250 * tries, 2000));
  }
  reportLink(request, true);
  return new Promise(() => {});
}

/** Null when the request is worth sending again. @param {string} address @param {AbortSignal} signal */
async function attempt(address, signal) {
  try {
    const response = await fetch(address, { signal });
    if (response.ok) return await response.blob();
    if (response.status > 501 || response.status === 429) return null;
    const problem = await response.json().catch(() => null);
    return new Refusal(response.status, problem?.code, problem?.detail ?? "The server refused to answer.");
  } catch {
    return null;
  }
}
