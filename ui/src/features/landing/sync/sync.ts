// Bringing the project folder's branch level with its upstream.
import { create } from "zustand";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import type { ProjectId, SyncObstacle } from "../../../host/generated";
import { text } from "./messages";

interface Asked {
  project: ProjectId;
  push: boolean;
  merge?: boolean;
}

export const useSyncing = create<Record<ProjectId, Asked | undefined>>(() => ({}));

/** What stood in the way of the latest sync, while the person is told. */
export const useObstacle = create<
  (Asked & { obstacle: SyncObstacle; branch: string; upstream: string }) | null
>(() => null);

export const closeObstacle = () => useObstacle.setState(null, true);

export async function sync(asked: Asked): Promise<void> {
  const { project } = asked;
  if (useSyncing.getState()[project]) return;
  useSyncing.setState({ [project]: asked });
  const { obstacle, branch, upstream, ahead } = await call("remote.sync", asked).finally(() =>
    useSyncing.setState({ [project]: undefined }),
  );
  if (obstacle) return useObstacle.setState({ ...asked, obstacle, branch, upstream }, true);
  closeObstacle();
  toast({ about: `sync:${project}`, message: text.synced(branch, upstream, ahead) });
}
