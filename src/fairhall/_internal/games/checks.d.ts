// Each game among the verifier's checks. The server makes this module from the games' `screens/hooks/checks.js`.
export const GAMES: Record<string, import("../rounds/screens/verify/checks/types.js").Game>;
