import { GitCommitHorizontal, GitMerge, ListChecks } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { DialogActions } from "../../../base/components/Dialog";
import { MarkView } from "../../../base/components/Mark";
import { useFollowEnd } from "../../../base/components/useFollowEnd";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import type { InWorkspace } from "../../../extension/slots";
import { collisionMark } from "../../../extension/views/signals/marks";
import { text as signals } from "../../../extension/views/signals/messages";
import type { LandingPlan } from "../../../host/generated";
import { useCollisions, useScript, useSignals } from "../../../model/signals";
import { stopScript, useRun } from "../scripts/scripts";
import styles from "./landing.module.css";
import { text } from "./messages";

/** What a landing will do, and what it will meet. */
export function LandingForecast({ workspace, plan }: InWorkspace & { plan?: LandingPlan }) {
  const check = useScript(workspace.id, "check");
  const collisions = useCollisions(workspace);
  return (
    <div className={styles.forecast}>
      {plan?.target && plan.behind > 0 && (
        <MarkView icon={GitMerge} word={text.behind(plan.target, plan.behind)} />
      )}
      {plan && plan.dropped > 0 && (
        <MarkView icon={GitCommitHorizontal} tone="warning" word={text.dropped(plan.dropped)} />
      )}
      {check && <MarkView icon={ListChecks} word={text.willCheck(check.command)} />}
      <Slot views={contributed("landingNotes")} props={{ workspace: workspace.id }} />
      {collisions.map((collision) => {
        const mark = collisionMark(collision, workspace);
        const word = `${mark.word}: ${signals.files(collision.paths)}`;
        return <MarkView key={word} {...mark} word={word} />;
      })}
    </div>
  );
}

export function Progress({ workspace, onClose }: InWorkspace & { onClose(): void }) {
  const step = useSignals(workspace.id)?.step;
  const run = useRun(workspace.id, "check");
  const { scroller } = useFollowEnd();
  const checking = step === "checking" && run?.state.kind === "running";
  return (
    <>
      <div role="status">
        <MarkView word={signals.steps[step ?? "committing"]} />
      </div>
      <div ref={scroller} className={styles.evidence} hidden={!checking}>
        <pre>{checking && `$ ${run.command}\n${run.output.trimEnd()}`}</pre>
      </div>
      <DialogActions>
        {checking && (
          <Button onClick={() => stopScript(workspace.id, "check")}>{text.stopLanding}</Button>
        )}
        <Button onClick={onClose}>{text.background}</Button>
      </DialogActions>
    </>
  );
}
