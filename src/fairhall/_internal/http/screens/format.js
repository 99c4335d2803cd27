import { GAMES } from "../../games/manifests.js";
import { Refusal } from "./api.js";

/** @param {number} cents */
export function money(cents) {
  const whole = Math.floor(Math.abs(cents) / 100).toLocaleString("en-CA");
  return `${cents < 0 ? "−" : ""}$${whole}.${String(Math.abs(cents) % 100).padStart(2, "0")}`;
}

/** 12.5%. @param {number} basisPoints */
export function percent(basisPoints) {
  return `${basisPoints / 100}%`;
}

/** +$5.00. @param {number} cents */
export function signedMoney(cents) {
  return (cents > 0 ? "+" : "") + money(cents);
}

/** $5 and 25¢, for prize tables and prices. @param {number} cents */
export function shortMoney(cents) {
  return cents < 100 ? `${cents}¢` : money(cents).replace(/\.00$/, "");
}

/**
 * Read an amount as people type it: 20, $20.00, 20,00, 1,000.00 or 1 000,50 $.
 * @param {string} typed
 * @param {number} [least]
 * @returns {number} cents
 */
export function readMoney(typed, least = 1) {
  const text = typed.trim().replace(/^\$\s*|\s*\$$/g, "");
  if (/^\d{1,3}[.,]\d{3}$/.test(text)) {
    throw new Refusal(
      422,
      "ambiguous",
      `${text} could be read in two ways. Leave out the thousands mark, or add the cents.`,
    );
  }
  const parts =
    /^(\d{0,9})(?:[.,](\d{0,2}))?$/.exec(text) ??
    /^(\d{1,3}(?:,\d{3}){1,2})(?:\.(\d{1,2}))?$/.exec(text) ??
    /^(\d{1,3}(?:\s\d{3}){1,2})(?:[.,](\d{1,2}))?$/.exec(text);
  const cents = Number(parts?.[1]?.replace(/\D/g, "") || 0) * 100 + Number((parts?.[2] ?? "").padEnd(2, "0"));
  if (!parts || !/\d/.test(text) || cents < least)
    throw new Refusal(422, "malformed", "Enter an amount such as 20 or 20.50.");
  return cents;
}

/**
 * The server gives times as they are at the venue. A browser's zone data may be out of date, so it converts nothing.
 * @param {string} moment
 */
export function dateTime(moment) {
  return `${moment.slice(0, 10)} ${timeOfDay(moment)}`;
}

/** It completes "excluded". A term that ends at midnight has the day before as its last. @param {string} ends */
export function term(ends) {
  if (ends.startsWith("9999")) return "for life";
  if (!/T00:00:00(?!\.)/.test(ends)) return `until ${dateTime(ends)}`;
  return `to the end of ${new Date(Date.parse(ends.slice(0, 10)) - 1).toISOString().slice(0, 10)}`;
}

/** @param {string} moment */
export function timeOfDay(moment) {
  return moment.slice(11, 16);
}

/** @param {string} digits */
export function accountNumber(digits) {
  return digits.replace(/^(\d{3})(\d{3})/, "$1 $2 ");
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${count.toLocaleString("en-CA")} ${noun}${count === 1 ? "" : "s"}`;
}

/** payout-officer becomes Payout officer. @param {string} code */
export function words(code) {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("-", " ");
}

/** A game's short title. One that the screens have never heard of goes by its name. @param {string} game */
export function gameTitle(game) {
  return GAMES[game]?.shortTitle ?? words(game);
}

/** 5:07. @param {number} seconds */
export function minutesAndSeconds(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
