// The server makes this module from the games' manifests.
export const GAMES: Record<
  string,
  {
    title: string;
    shortTitle: string;
    colour: string;
    roundWord: string | null;
    venueKinds: string[];
    prizesLast: boolean;
  }
>;
