// Each game at a terminal. The server makes this module from the games' `screens/hooks/terminal.js`.
export const GAMES: Record<string, import("../accounts/screens/terminal/seat.js").Game>;
