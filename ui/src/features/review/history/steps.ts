// Taking steps out of the files and putting them back.
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import { filesOf, refresh, useHostQuery } from "../../../host/client/queries";
import type { RelPath, Replayed, Revert, WorkspaceId } from "../../../host/generated";
import { text } from "./messages";
import { useRefusal } from "./refusal";
import { startUndo, type Undo, type UndoChoice } from "./undo";

export type Direction = "undo" | "redo";

export const useSteps = (workspace: WorkspaceId) =>
  useHostQuery(filesOf(workspace), "history.list", { workspace });

function undoOf(workspace: WorkspaceId, steps?: number[]): Undo {
  const undo: Undo = {
    workspace,
    steps,
    async perform(keep) {
      const outcome = await call("history.undo", { workspace, steps, keep });
      reportReplay("undo", workspace, outcome, { undo, keep });
    },
  };
  return undo;
}

/** Undoes or redoes these steps, or with none the latest. */
export async function undoOrRedo(
  direction: Direction,
  workspace: WorkspaceId,
  steps?: number[],
): Promise<void> {
  try {
    if (direction === "undo") await startUndo(undoOf(workspace, steps));
    else reportReplay("redo", workspace, await call("history.redo", { workspace, steps }));
  } catch (thrown) {
    reportFailure(thrown);
  }
}

/** Tries an undo again, along with the later steps that stood in its way. */
export function undoTogether(undo: Undo, later: number[], kept: RelPath[]): Promise<void> {
  const { workspace } = undo;
  if (undo.steps) return startUndo(undoOf(workspace, [...undo.steps, ...later]), kept);
  // Only the host knows which steps this undo means, so the later ones go first by themselves.
  const both: Undo = {
    workspace,
    steps: later,
    async perform(keep) {
      const outcome = await call("history.undo", { workspace, steps: later, keep });
      if (outcome.kind === "conflicts") reportReplay("undo", workspace, outcome);
      else await undo.perform(keep);
    },
  };
  return startUndo(both, kept);
}

export function revert(request: Revert): Promise<void> {
  return call("history.revert", request).then(
    (outcome) => reportReplay("revert", request.workspace, outcome),
    reportFailure,
  );
}

/** Says how a change to the files ended, with the way back on offer. */
export function reportReplay(
  operation: Direction | "revert" | "apply",
  workspace: WorkspaceId,
  outcome: Replayed,
  tried?: UndoChoice,
): void {
  refresh(filesOf(workspace));
  switch (outcome.kind) {
    case "applied": {
      const back = operation === "redo" || operation === "apply" ? "undo" : "redo";
      toast({
        about: "history",
        message: text.done[operation](outcome.paths.length),
        detail: outcome.left.length > 0 ? text.left(outcome.left) : null,
        action: { label: text[back], run: () => undoOrRedo(back, workspace, outcome.steps) },
      });
      break;
    }
    case "conflicts": {
      const { paths, laterSteps } = outcome;
      useRefusal.setState({ workspace, paths, laterSteps, tried }, true);
      break;
    }
    case "empty":
      toast({ about: "history", message: text.nothing[operation] });
      break;
  }
}
