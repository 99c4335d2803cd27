// Each game in the Office. The server makes this module from the games' `screens/hooks/office.js`.
export const GAMES: Record<
  string,
  {
    editTerms: import("../office/changes/screens/terms.js").Editor;
    whenWithdrawn?: string;
    /** Parts of the Office that are the game's own, by title. */
    parts?: (
      member: import("../http/screens/types.js").Staff,
    ) => Record<string, import("../office/screens/section.js").Part | false>;
  }
>;
