import { sessions } from "../../../../hall/screens/sessions.js";
import { editTerms } from "../terms.js";

export default {
  editTerms,
  parts: (/** @type {import("../../../../http/screens/types.js").Staff} */ { venue }) => ({
    Sessions: (!venue || venue.kind === "hall") && sessions,
  }),
};
