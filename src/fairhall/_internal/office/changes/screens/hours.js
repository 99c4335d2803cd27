import { button, h } from "../../../http/screens/dom.js";
import { checkbox } from "../../../http/screens/forms/fields.js";
import { words } from "../../../http/screens/format.js";

/** @typedef {{day: string, opens: string, closes: string}} Window */

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** @param {Window[] | null} hours */
export function describeHours(hours) {
  if (hours === null) return "All hours";
  /** @type {Map<string, string[]>} */
  const days = new Map();
  for (const { day, opens, closes } of hours) {
    const span = `${opens.slice(0, 5)}–${closes.slice(0, 5)}`;
    days.set(span, [...(days.get(span) ?? []), words(day)]);
  }
  return (
    [...days].map(([span, names]) => `${names.length === 7 ? "Daily" : names.join(", ")} ${span}`).join("; ") ||
    "No hours"
  );
}

/** @param {Window[] | null} hours */
export function hoursEditor(hours) {
  const windows = h("div", { class: "stack scroll" });

  /** @param {Window} window */
  function addRow({ day, opens, closes }) {
    /** @param {string} label @param {string} time */
    const clock = (label, time) =>
      h("input", { type: "time", value: time.slice(0, 5), required: true, "aria-label": label });
    const days = h(
      "select",
      { "aria-label": "Day" },
      DAYS.map((name) => h("option", { value: name, selected: name === day }, words(name))),
    );
    /** @type {HTMLElement} */
    const line = h(
      "div",
      { class: "day" },
      days,
      clock("Opens", opens),
      clock("Closes", closes),
      button("Remove", () => line.remove(), { class: "quiet" }),
    );
    windows.append(line);
  }

  /** @param {string} day */
  const usual = (day) => ({ day, opens: "10:00", closes: "00:00" });
  (hours ?? DAYS.map(usual)).forEach(addRow);
  const advice = h(
    "p",
    { class: "muted small" },
    "Times are the venue's. A closing time at or before its opening time is on the next day.",
  );
  const week = h(
    "div",
    { class: "stack", hidden: hours === null },
    windows,
    h(
      "div",
      { class: "row spread" },
      advice,
      button("Add hours", () => addRow(usual("mon"))),
    ),
  );
  const always = checkbox("Open at all hours", "always", {
    checked: hours === null,
    onchange: () => (week.hidden = !week.hidden),
  });

  const read = () =>
    [...windows.children].map((line) => {
      const [day, opens, closes] = [...line.children].map((control) => /** @type {HTMLInputElement} */ (control).value);
      return /** @type {Window} */ ({ day, opens, closes });
    });
  return {
    fields: [always, week],
    read: (/** @type {import("../../../http/screens/forms/forms.js").Values} */ value) =>
      value("always") ? null : read(),
  };
}
