// The shown project's collisions, checks, landings and pull requests, kept current by the host.
import { useEffect } from "react";
import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { reportFailure } from "../base/feedback/toasts";
import { call, subscriptions } from "../host/client/calls";
import type {
  Collision,
  Script,
  ScriptSignal,
  Signals,
  Workspace,
  WorkspaceId,
  WorkspaceSignals,
} from "../host/generated";
import { projectFolder, useOverview } from "./overview";
import type { Place } from "./place";

export const useAllSignals = create<Signals>(() => ({
  project: "",
  workspaces: [],
  collisions: [],
}));

export function FollowSignals({ project }: Place) {
  const id = project?.id;
  useEffect(() => {
    if (id === undefined) return;
    // The person edits the project folder in other programs; a look at it renews the warnings.
    const look = () => {
      const folder = projectFolder(useOverview.getState(), id);
      if (folder) call("workspace.changes", { workspace: folder.id }).catch(() => {});
    };
    window.addEventListener("focus", look);
    const unfollow = subscriptions.follow(
      { kind: "signals", project: id },
      {
        start: (state) => state.kind === "signals" && useAllSignals.setState(state.signals),
        apply(event) {
          if (event.kind !== "signals" || event.signals.project !== id) return;
          useAllSignals.setState(event.signals);
        },
        fail: reportFailure,
      },
    );
    return () => {
      unfollow();
      window.removeEventListener("focus", look);
    };
  }, [id]);
  return null;
}

export function signalsOf(workspace: WorkspaceId, all = useAllSignals.getState()) {
  return all.workspaces.find((each) => each.workspace === workspace);
}

export function useSignals(workspace: WorkspaceId): WorkspaceSignals | undefined {
  return useAllSignals((all) => signalsOf(workspace, all));
}

export function useScript(workspace: WorkspaceId, script: Script): ScriptSignal | undefined {
  return useSignals(workspace)?.scripts.find((each) => each.script === script);
}

export function useCollisions({ project, name }: Workspace): Collision[] {
  // The second name of a collision with the base is a branch's.
  const concerns = (collision: Collision) =>
    collision.workspaces.slice(0, collision.with === "workspace" ? 2 : 1).includes(name);
  return useAllSignals(
    useShallow((all) => (all.project === project ? all.collisions.filter(concerns) : [])),
  );
}
