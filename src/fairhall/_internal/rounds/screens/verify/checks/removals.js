// A round may go without a witness, after one that had it, only if the operator has signed a removal in between.

import { join, utf8 } from "./bytes.js";
import { insist } from "./failure.js";
import { canonical, parse } from "./json.js";
import { blocks, GRACE_SECONDS } from "./key.js";
import { exactly, hex, time } from "./shapes.js";

/** @typedef {{at: string, signed_at: string, key_id: string, witness_key_id: string}} Removal */

const removalShape = exactly({ at: time, signed_at: time, key_id: hex(8), witness_key_id: hex(8) });

/** One that is not genuine is left out. @param {string[]} pems @param {import("./key.js").Keyring} keys @returns {Promise<Removal[]>} */
export async function readRemovals(pems, keys) {
  /** @param {import("./bytes.js").Bytes} bytes */
  async function read(bytes) {
    /** @type {Removal} */
    const removal = parse(new TextDecoder().decode(bytes.slice(64)));
    removalShape(removal, "");
    const key = keys.byId.get(removal.key_id);
    const text = join(utf8("fairhall witness removal\n"), utf8(canonical(removal)));
    if (!key || !(await key.signed(text, bytes.slice(0, 64))) || removal.at > removal.signed_at) return [];
    const isInTime =
      !key.retiredAt || Math.floor(Date.parse(removal.signed_at) / 1000) <= key.retiredAt + GRACE_SECONDS;
    return isInTime ? [removal] : [];
  }
  /** @param {string} pem */
  const readFile = async (pem) =>
    Promise.all(blocks(pem, "FAIRHALL WITNESS REMOVAL").map((bytes) => read(bytes).catch(() => [])));
  return (await Promise.all(pems.map((pem) => readFile(pem).catch(() => [])))).flat(2);
}

/** @param {import("./types.js").Header[]} headers @param {Removal[]} removals @param {(sentence: string) => void} pass */
export function checkLapses(headers, removals, pass) {
  const rounds = headers
    .flatMap(({ chain, seal, format, status }) =>
      chain && seal ? { ...chain, at: seal.sealed_at, format, status } : [],
    )
    .sort((a, b) => a.epoch - b.epoch || a.number - b.number);
  const times = rounds.flatMap(({ format, at }) => (format === 2 ? at : [])).sort();
  /** When each stream's last witnessed round so far was sealed. @type {Map<string, string>} */
  const lastInStream = new Map();
  /** @type {Set<string>} */
  const honoured = new Set();
  for (const { stream, number, at, format, status } of rounds) {
    if (format === 2) lastInStream.set(stream, at);
    if (format === 2 || status === "void") continue;
    const since = [times.findLast((other) => other < at) ?? "", lastInStream.get(stream) ?? ""].sort()[1];
    if (!since) continue;
    const removal = removals.find((one) => since <= one.at && one.at <= at);
    insist(
      removal,
      `Number ${number} of ${stream} was drawn with no witness, after a round that had one, and no signed removal stands between.`,
    );
    honoured.add(
      `The operator signed that it removed the witness ${removal.witness_key_id} on ${removal.at.slice(0, 10)} at ${removal.at.slice(11, 19)} UTC.`,
    );
  }
  honoured.forEach((sentence) => pass(sentence));
}
