import { ChevronRight, Square } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { Elapsed } from "../../../base/components/Clock";
import { CopyButton } from "../../../base/components/CopyButton";
import styles from "../../../base/components/outputPane.module.css";
import { useAction } from "../../../base/components/useAction";
import { useFollowEnd } from "../../../base/components/useFollowEnd";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { duration } from "../../../base/i18n/format";
import { call } from "../../../host/client/calls";
import type { Job } from "../../../host/generated";
import { text } from "./messages";
import { isRunning } from "./useJobs";

export function JobView({ job }: { job: Job }) {
  const { chat, id, startedAt, endedAt } = job;
  const { scroller } = useFollowEnd();
  const stop = useAction(() => call("job.stop", { chat, id }).catch(reportFailure));
  return (
    <section className={styles.job}>
      <header>
        <code className="truncate" title={job.command}>
          {job.command}
        </code>
        <span className={styles.word}>
          {endedAt === null ? <Elapsed since={startedAt} /> : duration(endedAt - startedAt)}
        </span>
        <CopyButton label={text.copy} value={job.output} />
        {isRunning(job) && (
          <Button icon={Square} busy={stop.isPending} onClick={() => stop.mutate()}>
            {text.stop}
          </Button>
        )}
      </header>
      <div
        ref={scroller}
        className={styles.output}
        role="log"
        aria-label={text.output}
        aria-live="off"
      >
        <pre>{job.output || <em>{text.noOutput}</em>}</pre>
      </div>
      {isRunning(job) && <JobInput job={job} />}
    </section>
  );
}

function JobInput({ job: { chat, id } }: { job: Job }) {
  const [line, setLine] = useState("");
  const send = (input: string) => call("job.input", { chat, id, text: input });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        // With its line break, an empty line does not close the input.
        send(`${line}\n`).then(() => setLine(""), reportFailure);
      }}
    >
      <ChevronRight aria-hidden />
      <input
        aria-label={text.input}
        placeholder={text.inputHint}
        spellCheck={false}
        value={line}
        onChange={(event) => setLine(event.target.value)}
      />
      <Button
        variant="quiet"
        onClick={() => send("").then(() => toast({ message: text.inputClosed }), reportFailure)}
      >
        {text.closeInput}
      </Button>
    </form>
  );
}
