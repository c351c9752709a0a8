// View state that the host keeps, so that it survives a restart. A window reads it once, so another
// window's layout never moves this one's. `shared.ts` has what windows keep together.
import { useMemo } from "react";
import type * as z from "zod/mini";
import { create } from "zustand";
import { coalesced } from "../base/async/coalesced";
import { reportFailure } from "../base/feedback/toasts";
import { call } from "../host/client/calls";

/** The JSON text of each stored value, by key. */
export const useStored = create<Record<string, string | undefined>>(() => ({}));
const savers = new Map<string, () => Promise<void>>();
const unsaved = new Set<Promise<void>>();

export async function loadRemembered(): Promise<void> {
  const { values } = await call("view.load", {});
  useStored.setState((newer) => ({ ...values, ...newer }));
}

function save(key: string): void {
  const saver =
    savers.get(key) ??
    coalesced(() => call("view.save", { key, value: useStored.getState()[key] ?? null }));
  savers.set(key, saver);
  trackSave(saver());
}

/** Counts a save among those that `saved` waits for, and reports its failure. */
export function trackSave(save: Promise<void>): void {
  const saving = save.catch(reportFailure).finally(() => unsaved.delete(saving));
  unsaved.add(saving);
}

export const storageKey = (name: string, scope?: string) =>
  scope === undefined ? name : `${name}:${scope}`;

/** The scopes that have a value under this name. */
export function storedScopes(name: string): string[] {
  const keys = Object.keys(useStored.getState()).filter((key) => key.startsWith(`${name}:`));
  return keys.map((key) => key.slice(name.length + 1));
}

export function parseStored<T>(json: string | undefined, schema: z.ZodMiniType<T>, fallback: T): T {
  try {
    return json === undefined ? fallback : schema.parse(JSON.parse(json));
  } catch {
    return fallback;
  }
}

/** Resolves once the host has every value that was set. */
export const saved = () => Promise.all(unsaved);

/**
 * Declares a remembered value. `scope` keeps one for each workspace, chat or the like.
 * What another version stored in another shape reads as `fallback`.
 */
export function remembered<T>(name: string, schema: z.ZodMiniType<T>, fallback: T) {
  const keyOf = (scope?: string) => storageKey(name, scope);
  const parse = (json: string | undefined) => parseStored(json, schema, fallback);
  // biome-ignore lint/correctness/noComponentHookFactories: each value is declared once, by a module
  function useValue(scope?: string): T {
    const json = useStored((stored) => stored[keyOf(scope)]);
    return useMemo(() => parse(json), [json]);
  }
  return {
    useValue,
    get: (scope?: string): T => parse(useStored.getState()[keyOf(scope)]),
    set(value: T, scope?: string): void {
      const key = keyOf(scope);
      const json = value === fallback ? undefined : JSON.stringify(value);
      if (json === useStored.getState()[key]) return;
      useStored.setState({ [key]: json });
      save(key);
    },
  };
}
