// The last step: where the installation backs itself up, and under which passphrase.

import { randomHex } from "../../../../http/screens/api.js";
import { button, h } from "../../../../http/screens/dom.js";
import { group } from "../../../../http/screens/forms/fields.js";
import { form } from "../../../../http/screens/forms/forms.js";
import { readSecondLogin, secondLoginFields } from "../../../../staff/screens/second-person.js";
import { backupFields, readBackupFields } from "../../../recovery/screens/backups.js";
import { show } from "./steps.js";

const PUT_OFF = "put off backups";

/**
 * Show the step, if it is still needed.
 * @param {import("../../../../http/screens/api.js").Api} api @param {() => Promise<void>} next
 * @param {import("../../../recovery/screens/backups.js").Backups | null} backups
 */
export async function askAboutBackups(api, backups, next) {
  if (!backups?.automatic || backups.folder_chosen || sessionStorage.getItem(PUT_OFF) !== null) return false;
  const hasPair = (await api.get("/staff/pairs")).advice.length === 0;
  const putOff = () => (sessionStorage.setItem(PUT_OFF, ""), next());
  const entry = form(
    [
      ...backupFields(),
      hasPair && group("The second administrator types this", secondLoginFields(true)),
      h("p", { class: "muted small" }, "Until you choose, backups stay on the data's disk, and would be lost with it."),
    ],
    "Back up there",
    async (value) => {
      const body = { ...readBackupFields(value), reason: "First set-up", second: readSecondLogin(value) };
      const change = await api.post("/changes/backups", body, randomHex(16));
      await (change.state === "applied" ? next() : putOff());
    },
    button("Later, in the Office", putOff, { class: "quiet" }),
  );
  const advice = "Fairhall copies everything there as play goes on, encrypted, so a failed disk loses only seconds.";
  show("Backups", "Choose where backups go", advice, entry);
  return true;
}
