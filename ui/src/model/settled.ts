// When a workspace that was just opened has shown what the person came for.
import { useEffect } from "react";
import { create } from "zustand";
import { painted } from "../base/async/pause";
import { filesOf, queries } from "../host/client/queries";
import type { WorkspaceId } from "../host/generated";

/** The longest wait, so that one slow query does not hold the rest back. */
const MAX_WAIT_MS = 3000;

const useSettledOne = create<WorkspaceId | null>(() => null);

/** Whether a workspace has had its first paint. Work that walks every file waits for it. */
export const useSettled = (workspace: WorkspaceId) => useSettledOne((it) => it === workspace);

/** Watches for a workspace's first paint. For whoever draws the workspace. */
export function useSettling(workspace: WorkspaceId): void {
  useEffect(() => {
    let stopped = false;
    const awaited = () =>
      queries.isFetching({
        queryKey: [filesOf(workspace)],
        predicate: ({ state }) => state.data === undefined,
      }) > 0;
    async function look() {
      if (awaited()) return;
      // What an answer draws may ask for more.
      await painted().then(painted);
      if (!stopped && !awaited()) settle();
    }
    const unsubscribe = queries.getQueryCache().subscribe(({ type }) => {
      if (type === "updated") void look();
    });
    const timer = setTimeout(settle, MAX_WAIT_MS);
    function stop() {
      stopped = true;
      unsubscribe();
      clearTimeout(timer);
    }
    function settle() {
      stop();
      useSettledOne.setState(workspace, true);
    }
    void look();
    return () => {
      stop();
      useSettledOne.setState(null, true);
    };
  }, [workspace]);
}
