// Each game in the Office. The server makes this module from the games' `screens/hooks/office.js`.
export const GAMES: Record<
  string,
  { editTerms: import("../office/screens/office/terms.js").Editor; whenWithdrawn?: string }
>;
