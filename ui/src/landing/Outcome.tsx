import type { InWorkspace } from "../app/parts";
import { tellAgent } from "../chat/shown";
import { Button } from "../components/Button";
import { Dialog, DialogActions } from "../components/Dialog";
import { ErrorNotice } from "../components/ErrorNotice";
import type { Landing } from "../protocol/generated";
import { useAction } from "../protocol/queries";
import { showReview } from "../review/jump";
import { goHome } from "../state/place";
import styles from "./landing.module.css";
import { text } from "./messages";

interface Props extends InWorkspace {
  base: string;
  landing: Landing;
  landAgain(leaveSkipped: boolean): void;
  onClose(): void;
}

interface Screen {
  title: string;
  explanation: string;
  /** Paths, or a command's output. */
  evidence?: string;
  way?: { label: string; take(): unknown };
}

function screenFor({ workspace, base, landing, landAgain, onClose }: Props): Screen {
  const leaving = (label: string, action: () => unknown) => ({
    label,
    async take() {
      await action();
      onClose();
    },
  });
  switch (landing.kind) {
    case "landed":
      return {
        title: text.landed(landing.branch),
        explanation: text.landedHint(landing.paths.length, landing.commit.slice(0, 7)),
        way: leaving(text.nextTask, () => goHome(workspace.project)),
      };
    case "empty":
      return { title: text.empty, explanation: text.emptyHint(base) };
    case "stale":
      return {
        title: text.stale,
        explanation: text.staleHint,
        evidence: landing.paths.join("\n"),
        way: leaving(text.reviewAgain, () => showReview(workspace.id, landing.paths[0])),
      };
    case "conflicts":
      return {
        title: text.conflicts(base),
        explanation: text.conflictsHint(base),
        evidence: landing.paths.join("\n"),
        way: leaving(text.resolve, () =>
          tellAgent(workspace.id, text.resolvePrompt(base, landing.paths)),
        ),
      };
    case "localEdits":
      return {
        title: text.localEdits,
        explanation: text.localEditsHint(base),
        evidence: landing.paths.join("\n"),
        way: { label: text.tryAgain, take: () => landAgain(false) },
      };
    case "skippedFiles":
      return {
        title: text.skipped,
        explanation: text.skippedHint,
        evidence: landing.paths.join("\n"),
        way: { label: text.landWithout, take: () => landAgain(true) },
      };
    case "hookFailed":
      return {
        title: text.hookFailed,
        explanation: text.hookFailedHint,
        evidence: landing.output,
        way: leaving(text.fix, () => tellAgent(workspace.id, text.fixPrompt(landing.output))),
      };
  }
}

/** How an attempt to land ended, and the way on from there. */
export function Outcome(props: Props) {
  const { title, explanation, evidence, way } = screenFor(props);
  const landed = props.landing.kind === "landed";
  const going = useAction(async () => way?.take());
  return (
    <Dialog title={title} onClose={props.onClose}>
      <p className={styles.explanation}>{explanation}</p>
      {evidence && <pre className={styles.evidence}>{evidence.trimEnd()}</pre>}
      {going.error && <ErrorNotice failure={going.error} />}
      <DialogActions>
        <Button onClick={props.onClose}>{landed ? text.done : text.notNow}</Button>
        {way && (
          <Button variant="primary" busy={going.isPending} onClick={() => going.mutate()}>
            {way.label}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
