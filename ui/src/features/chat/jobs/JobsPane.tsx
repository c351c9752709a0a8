import { Activity, CircleCheck, CirclePause, CircleX } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import styles from "../../../base/components/outputPane.module.css";
import { Loading, Spinner } from "../../../base/components/Spinner";
import { Count } from "../../../base/components/Tabs";
import type { InWorkspace } from "../../../extension/slots";
import type { JobState } from "../../../host/generated";
import { JobView } from "./JobView";
import { text } from "./messages";
import { isRunning, keyOf, showJobs, useJobs, useRunningJobs } from "./useJobs";

export function JobsPane({ workspace }: InWorkspace) {
  const { jobs, failure } = useJobs(workspace.id);
  const [chosen, choose] = useState<string>();
  if (failure) return <ErrorNotice failure={failure} />;
  if (!jobs) return <Loading label={text.loading} />;
  const shown = jobs.find((job) => keyOf(job) === chosen) ?? jobs.find(isRunning) ?? jobs[0];
  if (!shown) return <EmptyState icon={Activity} title={text.emptyTitle} hint={text.emptyHint} />;
  // A job that ends stays open, since its last lines are the ones that matter.
  if (keyOf(shown) !== chosen) choose(keyOf(shown));
  return (
    <div className={styles.pane}>
      <nav aria-label={text.jobs}>
        {jobs.map((job) => (
          <button
            key={keyOf(job)}
            type="button"
            title={job.command}
            aria-current={job === shown}
            onClick={() => choose(keyOf(job))}
          >
            <Row command={job.command} state={job.state} />
          </button>
        ))}
      </nav>
      <JobView key={keyOf(shown)} job={shown} />
    </div>
  );
}

function Row({ command, state }: { command: string; state: JobState }) {
  const { mark, word } = status(state);
  return (
    <>
      {mark}
      <code className="truncate">{command}</code>
      <span className={styles.word}>{word}</span>
    </>
  );
}

function status(state: JobState) {
  switch (state.kind) {
    case "running":
      return { mark: <Spinner />, word: text.running };
    case "stopped":
      return { mark: <CirclePause aria-hidden />, word: text.stopped };
    case "exited":
      return state.code === 0
        ? { mark: <CircleCheck color="var(--green)" aria-hidden />, word: text.done }
        : { mark: <CircleX color="var(--red)" aria-hidden />, word: text.exit(state.code) };
  }
}

export function JobsBadge({ workspace }: InWorkspace) {
  return <Count value={useRunningJobs(workspace.id).length} />;
}

/** Leads to the pane, which may be folded away. */
export function RunningJobs({ workspace }: InWorkspace) {
  const { length } = useRunningJobs(workspace.id);
  return (
    length > 0 && (
      <Button variant="quiet" icon={Activity} onClick={() => showJobs(workspace.id)}>
        {text.runningCount(length)}
      </Button>
    )
  );
}
