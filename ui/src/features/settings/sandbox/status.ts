import { useAnswer } from "../../../host/client/queries";
import type { WorkspaceId } from "../../../host/generated";

/** Allowing commands without a sandbox is a permission, so either page outdates the other. */
export const useSandbox = (workspace: WorkspaceId) =>
  useAnswer("permissions", "sandbox.status", { workspace });
