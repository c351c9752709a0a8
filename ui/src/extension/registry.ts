// Holds what the features contribute. The shell fills it once, before anything is drawn.

import type { Contribution, Slots } from "./slots";

let contributions: Contribution[] = [];
const gathered: Contribution = {};

export function register(all: Contribution[]): void {
  contributions = all;
}

const orderOf = (entry: Slots[keyof Slots]) => ("order" in entry ? entry.order : 0);

/** Everything in one slot, in order. The list never changes, so it is safe to call hooks from it. */
export function contributed<Name extends keyof Slots>(name: Name): Slots[Name][] {
  const known = gathered[name];
  if (known) return known;
  const entries = contributions
    .flatMap((each): Slots[Name][] => each[name] ?? [])
    .sort((a, b) => orderOf(a) - orderOf(b));
  Object.assign(gathered, { [name]: entries });
  return entries;
}
