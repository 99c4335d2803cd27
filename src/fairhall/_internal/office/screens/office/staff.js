import { ask, askFirst } from "../../../http/screens/dialog.js";
import { newSecret, readNewSecret, row, select } from "../../../http/screens/fields.js";
import { words } from "../../../http/screens/format.js";
import { venuePicker } from "./picker.js";
import { ROLES, choices, loginFields, readLogin } from "./records.js";
import { grid, panel, searchable, tag, tools } from "./section.js";

/** @typedef {import("../../../http/screens/types.js").Staff} Staff */

/** @param {import("./section.js").Office} office */
export async function staff({ api, change, member: self }) {
  async function add() {
    const picker = venuePicker(api, { hint: "None for an administrator or an auditor" });
    const fields = [...loginFields(), row(select("Role", "role", choices(ROLES)), picker.element)];
    await ask("New member of staff", fields, "Add", async (value) =>
      api.post("/staff", { ...readLogin(value), role: value("role"), venue_id: (await picker.read())?.id }),
    );
  }

  /** @param {Staff} member */
  function setPassword(member) {
    return ask(`New password for ${member.name}`, [newSecret("Password", "Password", 10)], "Set password", (value) =>
      api.send("PUT", `/staff/${member.id}/password`, { password: readNewSecret(value) }),
    );
  }

  /** @param {Staff} member */
  function flip({ id, active }) {
    const send = () => api.send("PUT", `/staff/${id}/standing`, { active: !active });
    const consequence = "You are signed out at once, and only another administrator can restore you.";
    return id === self.id ? askFirst("Suspend yourself?", consequence, "Suspend me", send) : send();
  }

  /** @param {Staff} member */
  const cells = (member) => [
    member.name,
    member.username,
    words(member.role),
    member.venue?.name ?? "All",
    tag(member.active, "Active", "Suspended"),
    tools(
      change("Set password", () => setPassword(member)),
      change(member.active ? "Suspend" : "Restore", () => flip(member)),
    ),
  ];
  const headings = ["Name", "Username", "Role", "Venue", "Standing", "_Actions"];
  const list = await searchable(api, "/staff", "Search staff", (found) =>
    grid("Staff", headings, found.map(cells), "Nobody was found."),
  );
  return panel("Staff", change("New member of staff", add, { class: "primary" }), list);
}
