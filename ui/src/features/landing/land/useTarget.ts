import { useState } from "react";
import type { WorkspaceId } from "../../../host/generated";
import { usePlan } from "./plan";

export type Target = ReturnType<typeof useTarget>;

/** The branch in the target field, and the host's plan for landing on it. */
export function useTarget(workspace: WorkspaceId, initial?: string) {
  const [typed, setTyped] = useState(initial);
  const ofBase = usePlan(workspace).data?.target;
  const named = typed?.trim();
  const onto = named && named !== ofBase ? named : undefined;
  const query = usePlan(workspace, onto);
  const branch = named === "" ? null : query.data?.target;
  return {
    value: typed ?? ofBase ?? "",
    setValue: setTyped,
    /** Set if the person named another branch than the workspace's base. */
    onto,
    query,
    /** The branch that would move: null if there is none, undefined until the host has said. */
    branch,
    /** False while the plan shown is still that of an earlier name. */
    isConfirmed: Boolean(branch) && query.isSuccess && !query.isPlaceholderData,
  };
}
