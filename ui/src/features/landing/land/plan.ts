import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { WorkspaceId } from "../../../host/generated";

/** What landing on `onto`, or else on the workspace's base, would involve. */
export const usePlan = (workspace: WorkspaceId, onto?: string, enabled = true) =>
  useHostQuery(filesOf(workspace), "landing.plan", { workspace, onto }, enabled);
