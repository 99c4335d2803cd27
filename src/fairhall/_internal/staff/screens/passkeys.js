// The browser's half of WebAuthn. The server's options and the answers are both JSON.

import { Refusal } from "../../http/screens/api.js";

/** A passkey belongs to a host's name, so an address in figures cannot have one, and nor can plain HTTP off localhost. */
export const canUsePasskeys =
  isSecureContext &&
  "parseCreationOptionsFromJSON" in (window.PublicKeyCredential ?? {}) &&
  !/^[\d.]+$|:/.test(location.hostname);

/** @param {PublicKeyCredentialCreationOptionsJSON} options */
export function makePasskey(options) {
  return answer(navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) }));
}

/** @param {PublicKeyCredentialRequestOptionsJSON} options */
export function signWithPasskey(options) {
  return answer(navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }));
}

/** @param {Promise<Credential | null>} asked */
async function answer(asked) {
  const credential = await asked.catch(() => null);
  if (credential instanceof PublicKeyCredential) return credential.toJSON();
  throw new Refusal(409, "no-passkey", "The browser gave no passkey. It was cancelled, or this device cannot do it.");
}
