// Each game at a counter. The server makes this module from the games' `screens/hooks/desk.js`.
export const GAMES: Record<string, import("../office/counter/screens/cashier/desk.js").PrizePaper>;
