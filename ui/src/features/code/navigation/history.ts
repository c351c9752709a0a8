// Back and Forward, along the names that were followed in each workspace.
import { create } from "zustand";
import type { WorkspaceId } from "../../../host/generated";

interface Jump {
  back(): void;
  forward(): void;
}

interface History {
  jumps: Jump[];
  /** How many of them are behind the person. */
  done: number;
}

const MAX_JUMPS = 50;

export const useHistories = create<Record<WorkspaceId, History | undefined>>(() => ({}));

export function goAlong(workspace: WorkspaceId, jump: Jump): void {
  const { jumps: before = [], done = 0 } = useHistories.getState()[workspace] ?? {};
  const jumps = [...before.slice(0, done), jump].slice(-MAX_JUMPS);
  useHistories.setState({ [workspace]: { jumps, done: jumps.length } });
  jump.forward();
}

/** What goes one step that way, if there is one. */
export function step(workspace: WorkspaceId, way: keyof Jump): (() => void) | undefined {
  const { jumps = [], done = 0 } = useHistories.getState()[workspace] ?? {};
  const jump = jumps[way === "back" ? done - 1 : done];
  return (
    jump &&
    (() => {
      useHistories.setState({ [workspace]: { jumps, done: done + (way === "back" ? -1 : 1) } });
      jump[way]();
    })
  );
}
