import { fromHex, join, sha256, toHex, utf8 } from "./bytes.js";
import { Failure, insist } from "./failure.js";

/** @typedef {import("./bytes.js").Bytes} Bytes */
/** @typedef {{id: string, raw: string, signed: (text: Bytes, signature: Bytes) => Promise<boolean>, retiredAt?: number}} Key */
/** @typedef {{old: Key, next: Key, at: number, text: string}} Change */
/** @typedef {{id: string, presentId: string, byId: Map<string, Key>}} Keyring `id` is the trusted key's. */

/** A round that opened later than this after a change of key cannot have the old one. */
export const GRACE_SECONDS = 600;

const BASE_POINT = `58${"66".repeat(31)}`;

/** WebCrypto is withheld from plain HTTP, except on localhost, and older browsers have it without Ed25519. */
export async function canCheck() {
  try {
    await crypto.subtle.importKey("raw", fromHex(BASE_POINT), "Ed25519", false, ["verify"]);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} pem The key that the reader trusts.
 * @param {string[]} [others] Key files from elsewhere. Only their changes are used, if they carry on from that key.
 * @returns {Promise<Keyring>}
 */
export async function readKeys(pem, others = []) {
  const trusted = await readTrusted(pem);
  let changes = await readChanges(pem);
  insist(isLineOf(changes, trusted), "The changes of key do not make one line that the key is on.");
  for (const other of others) {
    const more = await readChanges(other).catch(() => []);
    if (isLineOf(more, trusted) && changes.every(({ text }, place) => text === more[place]?.text)) changes = more;
  }
  const present = changes.at(-1)?.next ?? trusted;
  const all = [...changes.map(({ old, at }) => ({ ...old, retiredAt: at })), present];
  return { id: trusted.id, presentId: present.id, byId: new Map(all.map((key) => [key.id, key])) };
}

/** A file of one or more keys that do not vouch for each other, as witnesses' do not. @param {string} pem */
export function readEach(pem) {
  const parts = pem.match(/-----BEGIN PUBLIC KEY-----[^-]*-----END/g) ?? [""];
  return Promise.all(parts.map(readTrusted));
}

/** @param {string} pem */
async function readTrusted(pem) {
  try {
    const [der = new Uint8Array()] = blocks(pem, "PUBLIC KEY");
    const key = await crypto.subtle.importKey("spki", der, "Ed25519", true, ["verify"]);
    return await fromRaw(new Uint8Array(await crypto.subtle.exportKey("raw", key)));
  } catch {
    throw new Failure("The key is not an Ed25519 public key in PEM form.");
  }
}

/** @param {string} pem @returns {Promise<Change[]>} */
async function readChanges(pem) {
  /** @param {Bytes} bytes */
  async function read(bytes) {
    const [old, next] = [await fromRaw(bytes.slice(0, 32)), await fromRaw(bytes.slice(32, 64))];
    const signed = join(utf8("fairhall key change\n"), bytes.slice(0, 72));
    insist((await old.signed(signed, bytes.slice(72, -64))) && (await next.signed(signed, bytes.slice(-64))), "");
    return { old, next, at: parseInt(toHex(bytes.slice(64, 72)), 16), text: toHex(bytes) };
  }
  try {
    return await Promise.all(blocks(pem, "FAIRHALL KEY CHANGE").map(read));
  } catch {
    throw new Failure("A change of key is not signed by both of its keys.");
  }
}

/** @param {Change[]} changes @param {Key} trusted */
function isLineOf(changes, trusted) {
  const line = [changes[0]?.old ?? trusted, ...changes.map(({ next }) => next)].map(({ raw }) => raw);
  const isUnbroken = changes.every(({ old }, place) => old.raw === line[place]);
  return isUnbroken && line.includes(trusted.raw) && new Set(line).size === line.length;
}

/** @param {Bytes} raw @returns {Promise<Key>} */
async function fromRaw(raw) {
  const key = await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
  return {
    id: toHex((await sha256(raw)).slice(0, 8)),
    raw: toHex(raw),
    signed: (text, signature) => crypto.subtle.verify("Ed25519", key, signature, text),
  };
}

/** @param {string} pem @param {string} label */
export function blocks(pem, label) {
  const found = [...pem.matchAll(new RegExp(`-----BEGIN ${label}-----([^-]*)-----END`, "g"))];
  return found.map(([, body = ""]) => Uint8Array.from(atob(body), (character) => character.charCodeAt(0)));
}
