// View state that the host keeps, so that it survives a restart.
import { useMemo } from "react";
import type * as z from "zod/mini";
import { create } from "zustand";
import { coalesced } from "../base/async/coalesced";
import { reportFailure } from "../base/feedback/toasts";
import { call } from "../host/client/calls";

const useStored = create<Record<string, string | undefined>>(() => ({}));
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
  const saving = saver()
    .catch(reportFailure)
    .finally(() => unsaved.delete(saving));
  unsaved.add(saving);
}

/** Resolves once the host has every value that was set. */
export const saved = () => Promise.all(unsaved);

/**
 * Declares a remembered value. `scope` keeps one for each workspace, chat or the like.
 * What another version stored in another shape reads as `fallback`.
 */
export function remembered<T>(name: string, schema: z.ZodMiniType<T>, fallback: T) {
  const keyOf = (scope?: string) => (scope === undefined ? name : `${name}:${scope}`);
  function parse(json: string | undefined): T {
    try {
      return json === undefined ? fallback : schema.parse(JSON.parse(json));
    } catch {
      return fallback;
    }
  }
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
