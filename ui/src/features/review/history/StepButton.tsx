import { Redo2, Undo2 } from "lucide-react";
import { useEffect } from "react";
import { Button } from "../../../base/components/Button";
import { useAction } from "../../../base/components/useAction";
import { filesOf, queries, refresh } from "../../../host/client/queries";
import type { Receipt, Step, WorkspaceId } from "../../../host/generated";
import styles from "./history.module.css";
import { text } from "./messages";
import { type Direction, undoOrRedo, useSteps } from "./steps";

export function StepButton(props: {
  workspace: WorkspaceId;
  step: Step;
  labels: Record<Direction, string>;
}) {
  const direction = props.step.undone === null ? "undo" : "redo";
  const act = useAction(async () => {
    await undoOrRedo(direction, props.workspace, [props.step.id]);
    // Busy until its word has turned, or a second click could do the opposite of what it read.
    await queries.refetchQueries({ queryKey: [filesOf(props.workspace), "history.list"] });
  });
  return (
    <Button
      variant="quiet"
      icon={direction === "undo" ? Undo2 : Redo2}
      busy={act.isPending}
      onClick={() => act.mutate()}
    >
      {props.labels[direction]}
    </Button>
  );
}

/** The Undo or Redo button on the receipt of a turn that changed files. */
export function UndoTurn({ receipt, seq }: { receipt: Receipt; seq: number }) {
  const workspace = receipt.workspaceId;
  const { data: steps } = useSteps(workspace);
  const step = steps?.find(
    ({ deed }) => deed.kind === "turn" && deed.chat === receipt.chat && deed.seq === seq,
  );
  // A receipt can come after the last change to the files.
  const isUnlisted = steps !== undefined && !step;
  useEffect(() => {
    if (isUnlisted) refresh(filesOf(workspace));
  }, [isUnlisted, workspace]);
  if (!step) return null;
  return (
    <span className={styles.onReceipt}>
      {step.undone !== null && <span className={styles.mark}>{text.isUndone}</span>}
      <StepButton
        workspace={workspace}
        step={step}
        labels={{ undo: text.undoTurn, redo: text.redoTurn }}
      />
    </span>
  );
}
