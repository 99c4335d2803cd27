// A record of format 2: the witness's statement, and the beacon's signature.

import { bigEndian, fromHex, join, sha256, toHex, utf8 } from "./bytes.js";
import { Failure, insist } from "./failure.js";
import { canonical } from "./json.js";
import { readEach } from "./key.js";
import { exactly, having, hex, matching, oneOf, text as anyText, time, whole } from "./shapes.js";

/** @typedef {import("./types.js").Header} Header */
/** @typedef {{chain_hash: string, public_key: string, genesis_time: number, period: number}} Beacon */
/** @typedef {{keys: import("./key.js").Key[], beacons: Beacon[]}} Witnesses */

/**
 * How a shared round's closing entropy was fixed.
 * @typedef {object} Assurance
 * @property {string} witnessId
 * @property {number} beaconRound
 * @property {boolean} isQuicknet
 * @property {boolean} isBeaconChecked False where the server lacks the library for it.
 */

/** @type {Beacon} */
export const QUICKNET = {
  chain_hash: "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971",
  public_key:
    "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
  genesis_time: 1692803367,
  period: 3,
};
const TAG = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";
const LIBRARY = "../libraries/curves/bls12-381.js";

export const evidenceFields = {
  witness: exactly({ key_id: hex(8), epoch: whole(1), signed_at: time, signature: hex(64) }),
  beacon: exactly({ chain_hash: hex(32), round: whole(1), signature: hex(48) }),
};

const infoShape = having({
  hash: hex(32),
  public_key: hex(96),
  genesis_time: whole(0),
  period: whole(1, 3600),
  scheme: oneOf("bls-unchained-g1-rfc9380"),
  seed: matching("hex", /^([0-9a-f]{2})+$/),
  name: anyText,
});

/** @param {string[]} pems @param {Beacon[]} beacons @returns {Promise<Witnesses>} */
export async function readWitnesses(pems, beacons) {
  return { keys: (await Promise.all(pems.map(readEach))).flat(), beacons: [QUICKNET, ...beacons] };
}

/** What a drand relay gives as a chain's info, in either version of its API. @param {string} text @returns {Promise<Beacon>} */
export async function readBeaconInfo(text) {
  let info;
  try {
    const given = JSON.parse(text);
    info = {
      ...given,
      hash: given.hash ?? given.chain_hash,
      scheme: given.schemeID ?? given.scheme,
      seed: given.groupHash ?? given.genesis_seed,
      name: given.metadata?.beaconID ?? given.beacon_id ?? "",
    };
    infoShape(info, "");
  } catch {
    throw new Failure("The beacon's info is not that of a drand chain like quicknet.");
  }
  const { hash, public_key, genesis_time, period, seed, name } = info;
  const parts = [bigEndian(period, 4), bigEndian(genesis_time, 8), fromHex(public_key), fromHex(seed)];
  insist(
    hash === toHex(await sha256(join(...parts, utf8(name === "default" ? "" : name)))),
    "The hash in the beacon's info is not the one that its key and its other fields give.",
  );
  return { chain_hash: hash, public_key, genesis_time, period };
}

/** Null if it cannot be checked here. @param {Beacon} beacon @param {number} round @param {string} signature */
export async function beaconSigned(beacon, round, signature) {
  const library = await import(LIBRARY).catch(() => null);
  if (!library) return null;
  const { shortSignatures: bls } = library.bls12_381;
  try {
    const point = bls.Signature.fromBytes(fromHex(signature));
    const message = bls.hash(await sha256(bigEndian(round, 8)), TAG);
    // A second spelling of the same point would give other randomness.
    return bls.Signature.toHex(point) === signature && Boolean(bls.verify(point, message, fromHex(beacon.public_key)));
  } catch {
    return false;
  }
}

/** @param {Header} header @param {Witnesses} trusted @param {(sentence: string) => void} pass @returns {Promise<Assurance | undefined>} */
export async function checkWitness(header, trusted, pass) {
  const { format, seal, chain, status } = header;
  insist(
    (format === 2) === Boolean(chain && seal?.entropy_source === "beacon"),
    "A record has format 2 if it is of a shared round that was sealed for the beacon, and not otherwise.",
  );
  if (format === 1 || !seal || !chain) return undefined;
  const { witness, beacon: drawn } = seal;
  if (!witness || !drawn) {
    const reason = "Only a round that was voided while it waited can lack its witness and beacon.";
    insist(status === "void" && /^0+$/.test(seal.entropy), reason);
    return undefined;
  }
  insist(
    witness.epoch === chain.epoch || (status === "void" && witness.epoch < chain.epoch),
    "The witness signed a seal of another epoch.",
  );
  const key = trusted.keys.find(({ id }) => id === witness.key_id);
  insist(key, `The record names the witness ${witness.key_id}, whose key was not given.`);
  const [beacon, isSigned] = await findBeacon(drawn, trusted.beacons);
  insist(
    seal.entropy === toHex(await sha256(fromHex(drawn.signature))),
    "The closing entropy is not the beacon's randomness.",
  );

  const sealed = {
    round: header.round,
    stream: chain.stream,
    epoch: witness.epoch,
    number: chain.number,
    commitment: header.commitment,
    settings_sha256: toHex(await sha256(utf8(canonical(header.settings)))),
    root: seal.root,
    count: seal.count,
  };
  const statement = canonical({
    seal: sealed,
    beacon: { ...beacon, round: drawn.round },
    signed_at: witness.signed_at,
  });
  insist(
    await key.signed(utf8(`fairhall witness\n${statement}`), fromHex(witness.signature)),
    "The witness did not sign this seal, with these settings and this round of the beacon.",
  );
  insist(
    beacon.genesis_time + (drawn.round - 1) * beacon.period > Math.floor(Date.parse(witness.signed_at) / 1000),
    "The beacon's round was already public when the witness named it.",
  );
  pass(`The witness ${key.id} signed the seal and the terms before round ${drawn.round} of the beacon was due.`);
  if (isSigned) pass("The beacon signed that round, and its randomness is the closing entropy.");
  const isQuicknet = canonical(beacon) === canonical(QUICKNET);
  return { witnessId: key.id, beaconRound: drawn.round, isQuicknet, isBeaconChecked: isSigned === true };
}

/** @param {import("./types.js").BeaconRound} drawn @param {Beacon[]} beacons @returns {Promise<[Beacon, boolean | null]>} */
async function findBeacon({ chain_hash: hash, round, signature }, beacons) {
  const named = beacons.filter((beacon) => beacon.chain_hash === hash);
  insist(named.length, `The round was drawn from the beacon ${hash.slice(0, 16)}, whose info was not given.`);
  for (const beacon of named) {
    const isSigned = await beaconSigned(beacon, round, signature);
    if (isSigned !== false) return [beacon, isSigned];
  }
  throw new Failure(`This is not the beacon's signature of its round ${round}.`);
}
