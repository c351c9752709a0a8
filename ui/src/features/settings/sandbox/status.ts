import { useHostQuery } from "../../../host/client/queries";
import type { WorkspaceId } from "../../../host/generated";

/** The sandbox's status. Running without one is a permission, so the two pages share a subject. */
export const useSandbox = (workspace: WorkspaceId) =>
  useHostQuery("permissions", "sandbox.status", { workspace });
