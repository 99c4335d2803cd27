import { reportHeard } from "../big/main.js";
import { Api } from "../lib/api.js";
import { forgetPreferences } from "../lib/comfort.js";
import { paired } from "../lib/device.js";
import { bar, byId, h, present } from "../lib/dom.js";
import { field, form, secret } from "../lib/forms.js";
import { withKeypad } from "../lib/keypad.js";
import { maskControlNumber } from "../lib/scanner.js";
import { follow } from "../lib/live.js";
import { foot, takeSeat } from "./seat.js";

const { api, device } = await paired("terminal", "Terminal");
const TOKEN = `player token ${device.id}`;
const HALF_TYPED_MS = 60_000;

/** @param {string} why */
function welcome(why) {
  for (const name of Object.keys(sessionStorage)) if (name.startsWith("player ")) sessionStorage.removeItem(name);
  forgetPreferences();
  const stopFollowing = follow(api.token, ({ kind }) => reportHeard(api, kind) || api.get("/device-session"));
  const fields = [
    field("Account number", "account", {
      hint: "It is on your slip, which you can also scan.",
      oninput: maskControlNumber,
    }),
    secret("PIN", "pin"),
  ];
  const entry = form(fields, "Sign in", async (value) => {
    const { token } = await new Api(api.token, { ...api.options, impatient: true }).post("/player-session", {
      account: value("account"),
      pin: value("pin"),
    });
    stopFollowing();
    sessionStorage.setItem(TOKEN, token);
    await takeSeat(device, api, token, welcome);
  });

  // Someone may walk away with their number and PIN typed in.
  let timer = 0;
  entry.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => entry.reset(), HALF_TYPED_MS);
  });

  const note = why
    ? h("p", { class: "note", role: "status" }, why)
    : h("p", { class: "muted" }, "No account yet? The cashier will open one for you.");
  present(
    byId("screen"),
    bar(device.venue.name, device.name),
    h("main", { class: "stage" }, withKeypad("Welcome", note, entry)),
    foot(),
  );
}

const token = sessionStorage.getItem(TOKEN);
if (token) await takeSeat(device, api, token, welcome);
else welcome("");
