// Each command's keys: its own, unless the person chose others.

import { useMemo } from "react";
import * as z from "zod/mini";
import { sameKeys } from "../base/keys/chords";
import { shared } from "../model/shared";
import { contributed } from "./registry";
import type { Command } from "./slots";

/** The keys that the person chose, by command. An empty string leaves a command without any. */
export const chosenKeys = shared("keys", z.string());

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
  const isDefault = sameKeys(keys, defaults.find((command) => command.id === id)?.keys ?? "");
  const cleared = Object.fromEntries(losers.map((loser) => [loser.id, ""]));
  chosenKeys.merge({ ...cleared, [id]: isDefault ? null : keys });
  return losers;
}
