// Collisions, checks, landings, remotes and pull requests, kept current by the host.
import { createElement, useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { reportFailure } from "../base/feedback/toasts";
import { call, subscriptions } from "../host/client/calls";
import type {
  Collision,
  ProjectId,
  Script,
  ScriptSignal,
  Signals,
  Workspace,
  WorkspaceId,
  WorkspaceSignals,
  WorkspaceSummary,
} from "../host/generated";
import { projectFolder, useOverview } from "./overview";
import type { Place } from "./place";

export type AllSignals = Record<ProjectId, Signals | undefined>;

export const useAllSignals = create<AllSignals>(() => ({}));

/** Follows the shown project, and every other that has a task in hand. */
export function FollowSignals({ project }: Place) {
  const id = project?.id;
  const followed = useOverview(
    useShallow(({ projects, workspaces }) => {
      const inHand = Object.values(workspaces).filter(isInHand);
      const has = new Set(inHand.map(({ workspace }) => workspace.project));
      return Object.keys(projects).filter((each) => each === id || has.has(each));
    }),
  );
  useEffect(() => {
    if (id === undefined) return;
    // The person edits, pushes and merges in other programs. A look at the folder renews the warnings.
    const look = () => {
      const folder = projectFolder(useOverview.getState(), id);
      if (folder) call("workspace.changes", { workspace: folder.id }).catch(() => {});
      call("remote.wake", {}).catch(() => {});
    };
    window.addEventListener("focus", look);
    return () => window.removeEventListener("focus", look);
  }, [id]);
  return followed.map((each) =>
    createElement(FollowProject, { key: each, project: each, isShown: each === id }),
  );
}

const isInHand = ({ workspace, standing }: WorkspaceSummary) =>
  workspace.kind !== "default" && workspace.state === "present" && standing.kind !== "landed";

function FollowProject({ project, isShown }: { project: ProjectId; isShown: boolean }) {
  // Another project's folder may be on a disk that is not there, which is said on going to it.
  const fail = useEffectEvent((failure: unknown) => isShown && reportFailure(failure));
  useEffect(() => {
    const keep = (signals: Signals) => useAllSignals.setState({ [project]: signals });
    const unfollow = subscriptions.follow(
      { kind: "signals", project },
      {
        start: (state) => state.kind === "signals" && keep(state.signals),
        apply: (event) =>
          event.kind === "signals" && event.signals.project === project && keep(event.signals),
        fail: (failure) => fail(failure),
      },
    );
    return () => {
      unfollow();
      useAllSignals.setState({ [project]: undefined });
    };
  }, [project]);
  return null;
}

export const useProjectSignals = (project: ProjectId) => useAllSignals((all) => all[project]);

export function signalsOf(workspace: WorkspaceId, all = useAllSignals.getState()) {
  const project = useOverview.getState().workspaces[workspace]?.workspace.project;
  return all[project ?? ""]?.workspaces.find((each) => each.workspace === workspace);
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
  return useAllSignals(useShallow((all) => all[project]?.collisions.filter(concerns) ?? []));
}

/** A workspace's pull request, while it is open. */
export function useOpenRequest(workspace: WorkspaceId) {
  const request = useSignals(workspace)?.request;
  return request?.state === "open" || request?.state === "draft" ? request : undefined;
}
