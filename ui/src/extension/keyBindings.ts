// Each command's keys: its own, unless the person chose others.

import { useMemo } from "react";
import * as z from "zod/mini";
import { sameKeys } from "../base/keys/chords";
import { remembered } from "../model/remembered";
import { contributed } from "./registry";
import type { Command } from "./slots";

/** The keys that the person chose, by command. An empty string leaves a command without any. */
export const chosenKeys = remembered("keys", z.record(z.string(), z.string()), {});

export const withKeys = (commands: Command[], chosen = chosenKeys.get()): Command[] =>
  commands.map((command) => ({
    ...command,
    keys: (chosen[command.id] ?? command.keys) || undefined,
  }));

export function useCommands(): Command[] {
  const chosen = chosenKeys.useValue();
  return useMemo(() => withKeys(contributed("commands"), chosen), [chosen]);
}

/** Looks up a command's shortcut by its id. */
export function useKeys(): (command: string) => string | undefined {
  const commands = useCommands();
  return (id) => commands.find((command) => command.id === id)?.keys;
}

/** Gives a command these keys, and returns the commands that lose them. */
export function bind(defaults: Command[], { id, within }: Command, keys: string): Command[] {
  const losers = withKeys(defaults).filter(
    (other) =>
      other.id !== id && other.within === within && other.keys && sameKeys(other.keys, keys),
  );
  const chosen = { ...chosenKeys.get(), [id]: keys };
  for (const loser of losers) chosen[loser.id] = "";
  if (sameKeys(keys, defaults.find((command) => command.id === id)?.keys ?? "")) delete chosen[id];
  chosenKeys.set(chosen);
  return losers;
}
