// The links between shared rounds, each of which has passed its own check.

import { plural } from "../../lib/format.js";
import { sha256, toHex, utf8 } from "./bytes.js";
import { insist, report } from "./failure.js";
import { GAMES } from "./header.js";
import { canonical } from "./json.js";

/** @typedef {import("./types.js").Header} Header */
/** @typedef {Header & {chain: import("./types.js").Chain}} Shared */

/** @param {Header[]} headers In any order. */
export function checkRuns(headers) {
  return report(async (pass) => {
    /** @type {Map<number, Header>} */
    const rounds = new Map();
    for (const header of headers) {
      const same = canonical(rounds.get(header.round) ?? header) === canonical(header);
      insist(same, `There are two different records of round ${header.round}.`);
      rounds.set(header.round, header);
    }
    const shared = /** @type {Shared[]} */ ([...rounds.values()].filter(({ chain }) => chain));
    for (const stream of new Set(shared.map(({ chain }) => chain.stream))) {
      const run = shared.filter(({ chain }) => chain.stream === stream).sort((a, b) => a.chain.number - b.chain.number);
      await checkRun(run);
      if (run.length > 1)
        pass(
          `The ${plural(run.length, "round")} of ${stream} from number ${run[0]?.chain.number} follow one another with no gap, and carry their pools forward.`,
        );
    }
    return null;
  });
}

/** @param {Shared[]} run */
async function checkRun(run) {
  /** Unknown until a round has finished, unless the run is from the stream's start. @type {import("./types.js").Pools | null} */
  let carried = null;
  for (const [place, header] of run.entries()) {
    const { stream, number, previous } = header.chain;
    const before = run[place - 1];
    if (before) {
      insist(number !== before.chain.number, `Two rounds have the number ${number} in ${stream}.`);
      insist(number === before.chain.number + 1, `Number ${before.chain.number + 1} of ${stream} is missing.`);
      insist(
        previous === toHex(await sha256(utf8(canonical(before)))),
        `Number ${number} of ${stream} does not follow from the record before it.`,
      );
    }
    if (header.status === "void") continue;
    const first = GAMES[header.game].firstPools(header);
    const due = carried ?? (run[0]?.chain.number === 1 ? first : header.pools_in);
    for (const pool of Object.keys(first))
      insist(
        header.pools_in[pool] === due[pool],
        `Number ${number} of ${stream} starts with ${header.pools_in[pool]} cents in ${pool}, not the ${due[pool]} carried to it.`,
      );
    carried = header.pools_out;
  }
}
