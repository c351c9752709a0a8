import { ArrowDownToLine, Layers2, OctagonAlert, Play } from "lucide-react";
import { type Mark, MarkView } from "../../../base/components/Mark";
import type { InWorkspace } from "../../../extension/slots";
import { collisionMark, pullRequestMark, scriptMark } from "../../../extension/views/signals/marks";
import { text } from "../../../extension/views/signals/messages";
import type { ScriptSignal, Workspace } from "../../../host/generated";
import { type Overview, useOverview } from "../../../model/overview";
import { useCollisions, useSignals } from "../../../model/signals";
import { heightAbove, tasksUnder } from "../../../model/stacks";
import { titleOf } from "../../../model/status";
import styles from "./signals.module.css";

const MAX_COLLISIONS = 2;

/** A script's mark in the inbox. A setup that passed and a server that has ended get none. */
function inboxMark(signal: ScriptSignal): Mark[] {
  const mark = scriptMark(signal);
  const running = signal.state?.kind === "running";
  if (signal.script === "run") return running ? [{ ...mark, icon: Play }] : [];
  const shown = signal.script === "check" ? signal.state : running || mark.tone === "bad";
  return shown ? [mark] : [];
}

export function placeInStack(overview: Overview, workspace: Workspace): string | undefined {
  const under = tasksUnder(overview, workspace);
  const height = under.length + 1 + heightAbove(overview, workspace);
  return height > 1 ? text.stacked(under.length + 1, height, under.map(titleOf)[0]) : undefined;
}

/** The lines under a workspace's row in the inbox. */
export function RowSignals({ workspace, landed }: InWorkspace & { landed: boolean }) {
  const signals = useSignals(workspace.id);
  const collisions = useCollisions(workspace);
  const stack = useOverview((overview) => placeInStack(overview, workspace));
  const marks: Mark[] = stack ? [{ icon: Layers2, word: stack }] : [];
  if (signals?.incoming)
    marks.push({ icon: ArrowDownToLine, tone: "warning", word: text.incoming[signals.incoming] });
  if (signals?.step) marks.push({ word: text.steps[signals.step] });
  else if (signals?.lastLanding?.state === "interrupted") {
    const { interrupted: word, interruptedHint: tip } = text;
    marks.push({ icon: OctagonAlert, tone: "warning", word, tip });
  }
  if (signals && !signals.step && !landed) marks.push(...signals.scripts.flatMap(inboxMark));
  if (signals?.request) marks.push(pullRequestMark(signals.request, signals.requestProblem));
  if (marks.length + collisions.length === 0) return null;
  return (
    <span className={styles.row}>
      {collisions.slice(0, MAX_COLLISIONS).map((collision) => (
        <span key={`${collision.with} ${collision.workspaces.join(" ")}`}>
          <MarkView {...collisionMark(collision, workspace)} />
          <span className={styles.files}>{text.files(collision.paths)}</span>
        </span>
      ))}
      {collisions.length > MAX_COLLISIONS && (
        <span className={styles.files}>{text.more(collisions.length - MAX_COLLISIONS)}</span>
      )}
      {marks.map((mark) => (
        <MarkView key={mark.word} {...mark} />
      ))}
    </span>
  );
}
