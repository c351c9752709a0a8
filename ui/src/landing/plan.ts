import type { WorkspaceId } from "../protocol/generated";
import { filesOf, useAnswer } from "../protocol/queries";

/** What landing on `onto`, or else on the workspace's base, would involve. */
export const usePlan = (workspace: WorkspaceId, onto?: string, enabled = true) =>
  useAnswer(filesOf(workspace), "landing.plan", { workspace, onto }, enabled);
