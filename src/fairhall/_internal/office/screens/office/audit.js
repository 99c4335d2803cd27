import { ask, tellRefusal } from "../../../http/screens/dialog.js";
import { button, h, sleep } from "../../../http/screens/dom.js";
import { field } from "../../../http/screens/fields.js";
import { dateTime, plural, words } from "../../../http/screens/format.js";
import { paged } from "../../../http/screens/paged.js";
import { grid, panel, tag, tools } from "./section.js";

/** @typedef {{id: number, at: string, kind: string, sentence: string, cleared_by: string | null, note: string | null}} Alert */
/** @typedef {{at: string, by: string, transactions: number, rounds: number, checkpoints: number, findings: string[]}} Past */

/** @param {import("./section.js").Office} office */
export async function audit({ api, change, redraw }) {
  /** @param {Alert} alert */
  const clear = ({ id, sentence }) =>
    ask(
      "Clear this alert",
      [h("p", {}, sentence), field("What you found", "note", { minlength: 3, maxlength: 300 })],
      "Clear",
      (value) => api.send("PUT", `/alerts/${id}/clearing`, { note: value("note") }),
    );
  /** @param {Alert[]} alerts */
  const list = (alerts) =>
    grid(
      alerts[0]?.cleared_by ? "Cleared alerts" : "Standing alerts",
      ["When", "Alert", alerts[0]?.cleared_by ? "Cleared" : "_Actions"],
      alerts.map((alert) => [
        dateTime(alert.at),
        [h("strong", {}, words(alert.kind)), h("p", {}, alert.sentence)],
        alert.cleared_by ? `${alert.cleared_by}: ${alert.note}` : tools(change("Clear", () => clear(alert))),
      ]),
      "",
    );

  async function start() {
    const kept = h("textarea", { name: "kept", rows: 4, spellcheck: "false" });
    const label = h("label", { class: "field" }, "Checkpoints that were kept elsewhere, if you have any", kept);
    const advice = h(
      "p",
      {},
      "It recomputes the books and replays every round, while play goes on. Its time grows with the whole history.",
    );
    await ask(
      "Run an audit",
      [advice, label],
      "Start",
      (value) => api.post("/audits", { checkpoints: value("kept") }),
      "wide",
    ).catch(tellRefusal);
    await redraw();
  }

  /** @type {{running: boolean, latest: Past[]}} */
  const { running, latest } = await api.get("/audits");
  const rows = latest.map((past) => [
    dateTime(past.at),
    past.by,
    [
      plural(past.transactions, "transaction"),
      plural(past.rounds, "round"),
      plural(past.checkpoints, "checkpoint"),
    ].join(", "),
    [
      tag(!past.findings.length, "Passed", "Failed"),
      ...past.findings.map((finding) => h("p", { class: "small" }, finding)),
    ],
  ]);
  const audits = panel(
    "Audits",
    button(running ? "Running…" : "Run an audit", start, { class: "primary", disabled: running }),
    grid("Audits", ["When", "By", "Checked", "Result"], rows, "No audit has been run."),
  );
  if (running) sleep(1500).then(() => audits.isConnected && redraw());
  return [
    panel("Alerts", null, await paged(api, "/alerts", list, "No alert is standing.")),
    audits,
    panel("Cleared alerts", null, await paged(api, "/alerts?waiting=false", list, "No alert has been cleared yet.")),
  ];
}
