// Each game on the verifier's page. The server makes this module from the games' `screens/hooks/verify.js`.
export const GAMES: Record<string, import("../rounds/screens/verify/replay.js").Display>;
