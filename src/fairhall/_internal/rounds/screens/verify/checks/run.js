// The links between shared rounds, each of which has passed its own check.

import { plural } from "../../../../http/screens/format.js";
import { sha256, toHex, utf8 } from "./bytes.js";
import { insist, report } from "./failure.js";
import { gameOf } from "./header.js";
import { canonical } from "./json.js";
import { at } from "./lists.js";
import { checkLapses } from "./removals.js";

/** @typedef {import("./types.js").Header} Header */
/** @typedef {import("./types.js").Chain & {header: Header, digest: string}} Link */

/** @param {Header[]} headers In any order. @param {import("./removals.js").Removal[]} [removals] */
export function checkRuns(headers, removals = []) {
  return report(async (pass) => {
    /** @type {Map<string, Link>} */
    const links = new Map();
    for (const header of headers) {
      if (!header.chain) continue;
      const digest = toHex(await sha256(utf8(canonical(header))));
      links.set(digest, { ...header.chain, header, digest });
    }
    const inOrder = [...links.values()].sort((a, b) => a.epoch - b.epoch || a.number - b.number);
    for (const stream of new Set(inOrder.map((link) => link.stream))) {
      const all = inOrder.filter((link) => link.stream === stream);
      const runs = [...new Set(all.map(({ epoch }) => epoch))].map((epoch) =>
        all.filter((link) => link.epoch === epoch),
      );
      for (const run of runs) checkRun(run, all);
      checkPools(all);
      for (const run of runs.filter(({ length }) => length > 1)) {
        const { epoch, number } = at(run, 0);
        pass(
          `The ${plural(run.length, "round")} of ${stream} from number ${number}${epoch > 1 ? ` in epoch ${epoch}` : ""} follow one another with no gap, and carry their pools forward.`,
        );
      }
      for (const lost of abandoned(runs))
        pass(
          `Numbers ${at(lost, 0).number} to ${at(lost, -1).number} of ${stream} in epoch ${at(lost, 0).epoch} were abandoned: they are validly signed, but a restored system went on without them.`,
        );
    }
    checkLapses(headers, removals, pass);
    return null;
  });
}

/** An epoch's first round follows one of an earlier epoch. @param {Link[]} run @param {Link[]} all */
function checkRun(run, all) {
  const first = at(run, 0);
  const earlier = all.filter(({ epoch, number }) => epoch < first.epoch && number < first.number);
  const parent =
    earlier.find(({ digest }) => digest === first.previous) ?? earlier.toSorted((a, b) => a.number - b.number).at(-1);
  for (const [place, { stream, number, previous }] of run.entries()) {
    const before = run[place - 1] ?? parent;
    if (!before) continue;
    insist(number !== before.number, `There are two different records of number ${number} of ${stream}.`);
    insist(number === before.number + 1, `Number ${before.number + 1} of ${stream} is missing.`);
    insist(previous === before.digest, `Number ${number} of ${stream} does not follow from the record before it.`);
  }
}

/** @param {Link[]} all */
function checkPools(all) {
  /** The pools after each round, where they are known. Null is a stream that has yet to finish one. @type {Map<string | null, import("./types.js").Pools | null>} */
  const carried = new Map([[null, null]]);
  for (const { stream, number, previous, header, digest } of all) {
    const left = carried.get(previous);
    if (header.status === "void") {
      if (left !== undefined) carried.set(digest, left);
      continue;
    }
    const first = gameOf(header).firstPools(header);
    const due = left === undefined ? header.pools_in : (left ?? first);
    for (const pool of Object.keys(first))
      insist(
        header.pools_in[pool] === due[pool],
        `Number ${number} of ${stream} starts with ${header.pools_in[pool]} cents in ${pool}, not the ${due[pool]} carried to it.`,
      );
    carried.set(digest, header.pools_out);
  }
}

/** The rounds of each epoch that the newest does not descend from. @param {Link[][]} runs */
function abandoned(runs) {
  /** @type {Link | undefined} */
  let heir;
  return runs
    .toReversed()
    .map((run) => {
      const parents = runs.find((other) => other.some(({ digest }) => digest === heir?.previous)) ?? run;
      const kept = parents === run ? run.filter(({ number }) => number < (heir?.number ?? Infinity)) : [];
      heir = kept[0] ?? heir;
      return run.slice(kept.length);
    })
    .filter(({ length }) => length)
    .toReversed();
}
