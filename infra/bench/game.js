// The benchmark's game, as the peers run it and as the load generator expects it to turn out.
// Affray's side of it is the ruleset in skirmish/.

export const SEATS = 6;
const FULL_HEALTH = 100;
const NAMES = "Ash Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Yew".split(" ");

export function combatants() {
  return NAMES.map((name, id) => ({
    id,
    name,
    side: id < NAMES.length / 2 ? "Red" : "Blue",
    health: FULL_HEALTH,
    strikes: 0,
    falls: 0,
    armor: 14,
    attack: 5,
    speed: 10,
    position: 0,
    morale: 8,
    status: "fighting",
  }));
}

/** Changes two or three fields, and returns the line for the log; or nothing, if the strike is illegal. */
export function strike(everybody, [who, target, damage]) {
  const attacker = everybody[who];
  const victim = everybody[target];
  if (!attacker || !victim || who === target || !Number.isInteger(damage) || damage < 1 || damage > 20) {
    return undefined;
  }
  attacker.strikes += 1;
  if (victim.health > damage) {
    victim.health -= damage;
  } else {
    victim.health = FULL_HEALTH;
    victim.falls += 1;
  }
  return `${attacker.name} strikes ${victim.name} for ${damage}.`;
}

/** The nth strike at a table: the same on every server, and in every run. */
export function scripted(table, n) {
  const mixed = Math.imul(table * 7919 + n + 1, 0x9e3779b1) >>> 8;
  const who = mixed % NAMES.length;
  const target = (who + 1 + ((mixed >>> 4) % (NAMES.length - 1))) % NAMES.length;
  return [who, target, 1 + ((mixed >>> 12) % 20)];
}

export const SECRET_MARK = "hush-";

export function secretOf(table, seat) {
  return `${SECRET_MARK}${table}-${seat}-hush`;
}

/** What everybody at a table should have seen after so many strikes. */
export function expected(table, strikes) {
  const everybody = combatants();
  const log = Array.from({ length: strikes }, (_, n) => strike(everybody, scripted(table, n)));
  return { combatants: everybody, log };
}
