// View state that several windows edit at once. Each value is an object whose members are saved one
// by one, and every window follows the others' changes.

import { useMemo } from "react";
import * as z from "zod/mini";
import { coalesced } from "../base/async/coalesced";
import { reportFailure } from "../base/feedback/toasts";
import { call, subscriptions } from "../host/client/calls";
import { parseStored, storageKey, trackSave, useStored } from "./remembered";

/** The JSON text of members to set, or null for one to remove. */
type Changes = Record<string, string | null>;

/** Whether this window holds on to the members that it sets, by the name of each shared value. */
const declared = new Map<string, boolean>();
const nameOf = (key: string) => key.split(":")[0] ?? key;

const anyObject = z.record(z.string(), z.unknown());
const membersAt = (json: string | undefined) => parseStored(json, anyObject, {});

function store(key: string, members: Record<string, unknown>, changes: Changes): void {
  const merged = { ...members };
  for (const [member, json] of Object.entries(changes)) {
    if (json === null) delete merged[member];
    else merged[member] = JSON.parse(json);
  }
  useStored.setState({ [key]: JSON.stringify(merged) });
}

/** Saves and reloads one key, one call at a time, so that a reload never undoes a newer edit. */
class KeySync {
  private unsent: Changes = {};
  /** What this window has set and holds on to. */
  private readonly held: Changes = {};
  private isStale = false;
  private readonly run = coalesced(() => this.exchange());

  constructor(private readonly key: string) {}

  change(changes: Changes): void {
    Object.assign(this.unsent, changes);
    if (declared.get(nameOf(this.key))) Object.assign(this.held, changes);
    store(this.key, membersAt(useStored.getState()[this.key]), changes);
    trackSave(this.run());
  }

  reload(): void {
    this.isStale = true;
    trackSave(this.run());
  }

  private async exchange(): Promise<void> {
    const { key, unsent: members } = this;
    this.unsent = {};
    if (Object.keys(members).length > 0) await call("view.merge", { key, members });
    if (!this.isStale) return;

    this.isStale = false;
    const { values } = await call("view.load", { keys: [key] }, true);
    const loaded = membersAt(values[key]);
    const lost = Object.entries(this.held).filter(([member, json]) => json && !(member in loaded));
    Object.assign(this.unsent, Object.fromEntries(lost));
    store(key, loaded, this.unsent);
    if (lost.length > 0) void this.run();
  }
}

const syncs = new Map<string, KeySync>();

function syncOf(key: string): KeySync {
  const sync = syncs.get(key) ?? new KeySync(key);
  syncs.set(key, sync);
  return sync;
}

/** Follows other windows' changes for as long as the page lives. */
export function followShared(): void {
  let isFirst = true;
  async function catchUp() {
    const { values } = await call("view.load", {}, true);
    const known = useStored.getState();
    for (const key of Object.keys({ ...values, ...known })) {
      if (declared.has(nameOf(key)) && values[key] !== known[key]) syncOf(key).reload();
    }
  }
  subscriptions.follow(
    { kind: "view" },
    {
      start() {
        // At first, everything is being loaded anyway. Later, the connection was down.
        if (!isFirst) catchUp().catch(reportFailure);
        isFirst = false;
      },
      apply(event) {
        if (event.kind === "viewChanged" && declared.has(nameOf(event.key)))
          syncOf(event.key).reload();
      },
      fail: reportFailure,
    },
  );
}

/**
 * Declares a shared object. A member of another shape is left out. With `holds`, a member that
 * this window has set is put back if another window removes it.
 */
export function shared<T>(name: string, schema: z.ZodMiniType<T>, { holds = false } = {}) {
  declared.set(name, holds);
  // A draft's images are read at every keystroke, and are too large to parse each time.
  let last: { json?: string; members: Record<string, T> } = { members: {} };
  function parse(json: string | undefined): Record<string, T> {
    if (json === last.json) return last.members;
    const members: Record<string, T> = {};
    for (const [member, value] of Object.entries(membersAt(json))) {
      const parsed = schema.safeParse(value);
      if (parsed.success) members[member] = parsed.data;
    }
    last = { json, members };
    return members;
  }
  // biome-ignore lint/correctness/noComponentHookFactories: each value is declared once, by a module
  function useValue(scope?: string): Record<string, T> {
    const json = useStored((stored) => stored[storageKey(name, scope)]);
    return useMemo(() => parse(json), [json]);
  }
  return {
    useValue,
    get: (scope?: string) => parse(useStored.getState()[storageKey(name, scope)]),
    /** Sets these members, and removes those that are null. */
    merge(members: Record<string, T | null>, scope?: string): void {
      const changes = Object.entries(members).map(([member, value]): [string, string | null] => [
        member,
        value === null ? null : JSON.stringify(value),
      ]);
      syncOf(storageKey(name, scope)).change(Object.fromEntries(changes));
    },
  };
}
