import { sentenceOf } from "../../../../http/screens/api.js";
import { modal } from "../../../../http/screens/forms/dialog.js";
import { button, fill, h, table } from "../../../../http/screens/dom.js";
import { field } from "../../../../http/screens/forms/fields.js";
import { accountNumber, dateTime, money } from "../../../../http/screens/format.js";

/**
 * Pick from a day's open accounts, for a player who has lost the number with the slip.
 * @param {import("../../../../http/screens/api.js").Api} api
 * @returns {Promise<string | undefined>} The account's number.
 */
export async function findAccount(api) {
  /** @type {string | undefined} */
  let chosen;
  await modal(
    "Find an account",
    (close) => {
      const list = h("div", { class: "statement scroll" });
      /** @param {string} number */
      function choose(number) {
        chosen = number;
        close();
      }
      /** @param {string} day */
      async function load(day) {
        /** @type {import("./types.js").Account[]} */
        const accounts = await api.all(day ? `/accounts?opened_on=${day}` : "/accounts");
        const rows = accounts
          .reverse()
          .map(({ number, opened_at: opened, terminal, balance_cents: balance }) => [
            button(accountNumber(number), () => choose(number)),
            dateTime(opened),
            terminal,
            money(balance),
          ]);
        fill(
          list,
          rows.length
            ? table(["Account", "Opened", "Signed in at", ">Balance"], rows)
            : h("p", { class: "empty" }, "No account opened on that day is still open."),
        );
      }
      /** @param {Event} event */
      const changed = (event) =>
        load(/** @type {HTMLInputElement} */ (event.target).value).catch((error) =>
          fill(list, h("p", { class: "error" }, sentenceOf(error))),
        );
      load("");
      const day = field("Business day on which it was opened", "day", {
        type: "date",
        max: "9999-12-31",
        hint: "Leave it empty for today.",
        onchange: changed,
      });
      return [day, list, h("div", { class: "buttons" }, button("Cancel", close, { class: "quiet" }))];
    },
    { style: "wide" },
  );
  return chosen;
}
