import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { WorkspaceId } from "../../../host/generated";

/** What landing on `onto`, or else on the workspace's base, would involve. */
export const usePlan = (workspace: WorkspaceId, onto?: string, enabled = true) =>
  useHostQuery(filesOf(workspace), "landing.plan", { workspace, onto }, enabled);

/** The files that land. Task specs are reviewed, but never do. */
export const taskFiles = <File extends { path: string }>(files: File[]) =>
  files.filter(({ path }) => !path.startsWith(".signalbox/context/"));
