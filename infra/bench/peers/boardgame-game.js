// The game as boardgame.io defines one, set up for speed. Its server and its client both need it.

import { ActivePlayers, INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { combatants, strike } from "../game.js";

export const Skirmish = {
  name: "skirmish",
  disableUndo: true,
  deltaState: false, // it diffs once for each client, which costs more than sending the whole state
  setup: () => ({ combatants: combatants(), line: "", secrets: {} }),
  turn: { activePlayers: ActivePlayers.ALL },
  playerView: ({ G, playerID }) => ({
    combatants: G.combatants,
    line: G.line,
    secret: G.secrets?.[playerID],
  }),
  moves: {
    strike({ G }, ...blow) {
      const line = strike(G.combatants, blow);
      if (!line) return INVALID_MOVE;
      G.line = line;
    },
    confide: {
      move({ G, playerID }, secret) {
        G.secrets[playerID] = secret;
      },
      redact: true,
    },
  },
};
