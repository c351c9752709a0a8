import type { WorkspaceId } from "../protocol/generated";
import { useAnswer } from "../protocol/queries";

/** Allowing commands without a sandbox is a permission, so either page outdates the other. */
export const useSandbox = (workspace: WorkspaceId) =>
  useAnswer("permissions", "sandbox.status", { workspace });
