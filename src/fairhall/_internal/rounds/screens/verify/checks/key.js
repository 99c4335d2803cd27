import { fromHex, sha256, toHex, utf8 } from "./bytes.js";
import { Failure } from "./failure.js";

/** @typedef {{id: string, signed: (text: string, signature: string) => Promise<boolean>}} Key */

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

/** @param {string} pem @returns {Promise<Key>} */
export async function readKey(pem) {
  const body = /-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----/.exec(pem)?.[1] ?? "";
  try {
    const der = Uint8Array.from(atob(body), (character) => character.charCodeAt(0));
    const key = await crypto.subtle.importKey("spki", der, "Ed25519", true, ["verify"]);
    const raw = new Uint8Array(await crypto.subtle.exportKey("raw", key));
    return {
      id: toHex((await sha256(raw)).slice(0, 8)),
      signed: (text, signature) => crypto.subtle.verify("Ed25519", key, fromHex(signature), utf8(text)),
    };
  } catch {
    throw new Failure("The key is not an Ed25519 public key in PEM form.");
  }
}
