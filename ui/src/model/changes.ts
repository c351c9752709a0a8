import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { reportFailure } from "../base/feedback/toasts";
import { subscriptions } from "../host/client/calls";
import { filesOf, hostQuery, refresh } from "../host/client/queries";
import type { WorkspaceId } from "../host/generated";
import { useOverview } from "./overview";
import { useSettled, useSettling } from "./settled";

/** A workspace's changed files. Every pane shares this answer, so all show the same snapshot. */
export const changesOf = (workspace: WorkspaceId) =>
  hostQuery(filesOf(workspace), "workspace.changes", { workspace });

export const useChanges = (workspace: WorkspaceId) => useQuery(changesOf(workspace));

/** Keeps the answers about a workspace's files current. For whoever draws the workspace. */
export function useFreshFiles(workspace: WorkspaceId): void {
  useSettling(workspace);
  const settled = useSettled(workspace);
  useEffect(() => {
    if (!settled) return undefined;
    const invalidate = () => refresh(filesOf(workspace));
    const status = (overview = useOverview.getState()) =>
      overview.workspaces[workspace]?.standing.kind;
    const stopFiles = subscriptions.follow(
      { kind: "files", workspace },
      {
        // The host follows each subscription with a change, once it is watching.
        start: () => {},
        apply: (event) =>
          event.kind === "filesChanged" && event.workspace === workspace && invalidate(),
        fail: reportFailure,
      },
    );
    // A landing or a commit changes what the files are compared with, and no file.
    const stopStatus = useOverview.subscribe((now, before) => {
      if (status(now) !== status(before)) invalidate();
    });
    window.addEventListener("focus", invalidate);
    return () => {
      stopFiles();
      stopStatus();
      window.removeEventListener("focus", invalidate);
    };
  }, [workspace, settled]);
}
