import { ask } from "../lib/dialog.js";
import { words } from "../lib/format.js";
import { newSecret, readNewSecret, row, select } from "../lib/forms.js";
import { ROLES, choices, loginFields, readLogin, venueChoices } from "./records.js";
import { section, tag, tools } from "./section.js";

/** @typedef {import("../lib/types.js").Staff} Staff */

/** @param {import("./section.js").Office} office */
export async function staff({ api, change }) {
  async function add() {
    const venue = select("Venue", "venue", [
      ...venueChoices(await api.all("/venues")),
      ["", "All (administrator or auditor)"],
    ]);
    await ask(
      "New member of staff",
      [...loginFields(), row(select("Role", "role", choices(ROLES)), venue)],
      "Add",
      (value) =>
        api.post("/staff", { ...readLogin(value), role: value("role"), venue_id: Number(value("venue")) || null }),
    );
  }

  /** @param {Staff} member */
  function setPassword(member) {
    return ask(`New password for ${member.name}`, [newSecret("Password", "Password", 10)], "Set password", (value) =>
      api.send("PUT", `/staff/${member.id}/password`, { password: readNewSecret(value) }),
    );
  }

  /** @type {Staff[]} */
  const found = await api.all("/staff");
  const rows = found.map((member) => [
    member.name,
    member.username,
    words(member.role),
    member.venue?.name ?? "All",
    tag(member.active, "Active", "Suspended"),
    tools(
      change("Set password", () => setPassword(member)),
      change(member.active ? "Suspend" : "Restore", () =>
        api.send("PUT", `/staff/${member.id}/standing`, { active: !member.active }),
      ),
    ),
  ]);
  const headings = ["Name", "Username", "Role", "Venue", "Standing", "_Actions"];
  return section("Staff", change("New member of staff", add, { class: "primary" }), headings, rows, "");
}
