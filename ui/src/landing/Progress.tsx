import { GitCommitHorizontal, GitMerge, ListChecks } from "lucide-react";
import type { InWorkspace } from "../app/parts";
import { Button } from "../components/Button";
import { DialogActions } from "../components/Dialog";
import { useFollowEnd } from "../components/useFollowEnd";
import type { LandingPlan } from "../protocol/generated";
import { stopScript, useRun } from "../scripts/scripts";
import { collisionMark, MarkView } from "../signals/marks";
import { text as signals } from "../signals/messages";
import { useCollisions, useScript, useSignals } from "../signals/signals";
import { SpecsAtLanding } from "../specs/Elsewhere";
import styles from "./landing.module.css";
import { text } from "./messages";

/** What a landing will do, and what it will meet. */
export function Prospects({ workspace, plan }: InWorkspace & { plan?: LandingPlan }) {
  const check = useScript(workspace.id, "check");
  const collisions = useCollisions(workspace);
  return (
    <div className={styles.prospects}>
      {plan?.target && plan.behind > 0 && (
        <MarkView icon={GitMerge} word={text.behind(plan.target, plan.behind)} />
      )}
      {plan && plan.dropped > 0 && (
        <MarkView icon={GitCommitHorizontal} tone="warning" word={text.dropped(plan.dropped)} />
      )}
      {check && <MarkView icon={ListChecks} word={text.willCheck(check.command)} />}
      <SpecsAtLanding workspace={workspace.id} />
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
          <Button once onClick={() => stopScript(workspace.id, "check")}>
            {text.stopLanding}
          </Button>
        )}
        <Button once onClick={onClose}>
          {text.background}
        </Button>
      </DialogActions>
    </>
  );
}
