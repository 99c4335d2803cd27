// Each game that is played in a hall. The server makes this module from the games' `screens/hooks/hall.js`.
export const GAMES: Record<string, import("../hall/screens/types.js").Hooks<any>>;
