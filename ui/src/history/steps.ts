// Taking steps out of the files and putting them back, each with the way back on offer.
import { create } from "zustand";
import { reportFailure, toast } from "../components/toasts";
import type { RelPath, Replayed, Revert, WorkspaceId } from "../protocol/generated";
import { call } from "../protocol/host";
import { filesOf, refresh, useAnswer } from "../protocol/queries";
import { text } from "./messages";

export type Way = "undo" | "redo";

export const useSteps = (workspace: WorkspaceId) =>
  useAnswer(filesOf(workspace), "history.list", { workspace });

export const useConflict = create<{ workspace: WorkspaceId; paths: RelPath[] } | null>(() => null);

/** With no steps, the latest. */
export function travel(way: Way, workspace: WorkspaceId, steps?: number[]): Promise<void> {
  return call(`history.${way}`, { workspace, steps }).then(
    (outcome) => tell(way, workspace, outcome),
    reportFailure,
  );
}

export function revert(request: Revert): Promise<void> {
  return call("history.revert", request).then(
    (outcome) => tell("revert", request.workspace, outcome),
    reportFailure,
  );
}

export function tell(deed: Way | "revert", workspace: WorkspaceId, outcome: Replayed): void {
  refresh(filesOf(workspace));
  switch (outcome.kind) {
    case "applied": {
      const back = deed === "redo" ? "undo" : "redo";
      toast({
        about: "history",
        message: text.done[deed](outcome.paths.length),
        detail: outcome.left.length > 0 ? text.left(outcome.left) : null,
        action: { label: text[back], run: () => travel(back, workspace, outcome.steps) },
      });
      break;
    }
    case "conflicts":
      useConflict.setState({ workspace, paths: outcome.paths }, true);
      break;
    case "empty":
      toast({ about: "history", message: text.nothing[deed] });
      break;
  }
}
