// The ways to ask for a check without a link.

import { Api, Refusal } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/fields.js";
import { form } from "../lib/forms.js";
import { linkTo } from "./link.js";

const MOST_FILES = 5000;
const MOST_RECORD_BYTES = 200e6;
const MOST_KEY_BYTES = 10e3;

/** @param {(link: string) => void} follow @param {(records: File[], key?: File) => void} checkFiles */
export function entryPanels(follow, checkFiles) {
  /** @param {string} title @param {...import("../lib/dom.js").Child} children */
  const panel = (title, ...children) => h("section", { class: "panel stack" }, h("h2", {}, title), ...children);
  return [
    panel("A Hold'em ticket", ticketForm(follow)),
    panel("A whole round of any game", roundForm(follow)),
    panel("Records that you have saved", filesForm(checkFiles)),
  ];
}

/** @param {(link: string) => void} follow */
function ticketForm(follow) {
  const hint = "Such as 12-345. Scanning the ticket's QR code checks more of what is printed on it.";
  return form([field("Ticket number", "ticket", { hint })], "Check the ticket", async (value) => {
    const typed = /^\s*0*([1-9]\d{0,8})(?:\s*[-–—/]\s*|\s+)0*([1-9]\d{0,8})\s*$/.exec(value("ticket"));
    if (!typed) throw new Refusal(422, "malformed", "Enter the draw and the ticket's number in it, such as 12-345.");
    const [draw, serial] = typed.slice(1).map(Number);
    const { id: round } = await new Api(null, { impatient: true }).get(`/holdem/draws/${draw}`);
    follow(linkTo({ round, draw, serial }));
  });
}

/** @param {(link: string) => void} follow */
function roundForm(follow) {
  const hint = "Rounds of all games are numbered together, so this is not a Hold'em draw's number.";
  return form([field("Round number", "round", { inputmode: "numeric", hint })], "Check the round", async (value) => {
    const typed = /^#?0*([1-9]\d{0,14})$/.exec(value("round").replace(/[\s,]/g, ""));
    if (!typed) throw new Refusal(422, "malformed", "Enter the round's number, such as 871.");
    follow(linkTo({ round: Number(typed[1]) }));
  });
}

/** @param {(records: File[], key?: File) => void} checkFiles */
function filesForm(checkFiles) {
  const fields = [
    field("Record files", "records", { type: "file", multiple: true, hint: "They stay on this device." }),
    field("Public key", "key", {
      type: "file",
      required: false,
      hint: "A PEM file. Without one, this server's key is used.",
    }),
  ];
  return form(fields, "Check the files", async () => {
    const [records = [], [key] = []] = fields.map((field) => [...(field.querySelector("input")?.files ?? [])]);
    const large = records.find((file) => file.size > MOST_RECORD_BYTES);
    if (!records.length || records.length > MOST_FILES) throw new Refusal(422, "malformed", "Choose 1 to 5,000 files.");
    if (large) throw new Refusal(413, "too-large", `${large.name} is over 200 MB. Check it with fairhall verify.`);
    if (key && key.size > MOST_KEY_BYTES) throw new Refusal(413, "too-large", `${key.name} is too large to be a key.`);
    checkFiles(records, key);
  });
}
