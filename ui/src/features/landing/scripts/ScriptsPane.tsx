import { CircleStop, ExternalLink, Play, ShieldCheck, SquareTerminal, Wrench } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { Elapsed } from "../../../base/components/Clock";
import { CopyButton } from "../../../base/components/CopyButton";
import { EmptyState } from "../../../base/components/EmptyState";
import { PaneError } from "../../../base/components/ErrorNotice";
import { MarkView } from "../../../base/components/Mark";
import jobs from "../../../base/components/outputPane.module.css";
import { useAction } from "../../../base/components/useAction";
import { useFollowEnd } from "../../../base/components/useFollowEnd";
import { reportFailure } from "../../../base/feedback/toasts";
import { duration } from "../../../base/i18n/format";
import { openInBrowser } from "../../../base/platform/desktop";
import { hostName } from "../../../base/platform/where";
import type { InWorkspace } from "../../../extension/slots";
import { scriptMark } from "../../../extension/views/signals/marks";
import { call } from "../../../host/client/calls";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { ScriptSignal } from "../../../host/generated";
import { sendToAgent } from "../../../model/chats";
import { openSettings } from "../../../model/settingsDialog";
import { useSignals } from "../../../model/signals";
import { Findings } from "./Findings";
import { fixPrompt } from "./fixPrompt";
import { text } from "./messages";
import { SCRIPTS, shownScript, stopScript, trustScript, untrustedSetup, useRun } from "./scripts";
import styles from "./scripts.module.css";

export function ScriptsPane({ workspace }: InWorkspace) {
  const shown = shownScript.useValue(workspace.id);
  const signals = useSignals(workspace.id)?.scripts ?? [];
  const listed = useHostQuery(filesOf(workspace.id), "script.list", { workspace: workspace.id });
  if (listed.data?.problem) {
    return <PaneError failure={listed.data.problem} onRetry={listed.refetch} />;
  }
  const signal = signals.find((each) => each.script === shown);
  return (
    <div className={jobs.pane}>
      <nav aria-label={text.scripts}>
        {SCRIPTS.map((script) => {
          const own = signals.find((each) => each.script === script);
          return (
            <button
              key={script}
              type="button"
              aria-current={script === shown}
              onClick={() => shownScript.set(script, workspace.id)}
            >
              {text.names[script]}
              <span className={jobs.word}>
                {own ? <MarkView {...briefMark(own)} /> : text.unset}
              </span>
            </button>
          );
        })}
      </nav>
      {signal ? (
        <ScriptView key={shown} workspace={workspace} signal={signal} port={listed.data?.port} />
      ) : (
        <EmptyState icon={SquareTerminal} title={text.none[shown]} hint={text.hints[shown]}>
          <Button onClick={() => openSettings("project")}>{text.openSettings}</Button>
        </EmptyState>
      )}
    </div>
  );
}

function briefMark(signal: ScriptSignal) {
  const mark = scriptMark(signal);
  return mark.tone === "warning" ? { ...mark, word: text.notTrusted } : mark;
}

function ScriptView(props: InWorkspace & { signal: ScriptSignal; port?: number }) {
  const { script, command, untrusted, state, stale } = props.signal;
  const workspace = props.workspace.id;
  const run = useRun(workspace, script);
  const { scroller } = useFollowEnd();
  const running = state?.kind === "running";
  const failed = state?.kind === "exited" && state.code !== 0 && !stale && !untrusted;
  const setup = script === "check" && untrusted ? untrustedSetup(workspace) : undefined;
  const start = useAction(async () => {
    try {
      if (setup?.untrusted) await trustScript(workspace, setup.untrusted);
      if (untrusted) await trustScript(workspace, untrusted);
      await call("script.start", { workspace, script });
    } catch (thrown) {
      reportFailure(thrown);
    }
  });
  const stop = useAction(() => stopScript(workspace, script));
  // What is to be trusted is shown whole.
  const unread = untrusted && !running;
  return (
    <section className={jobs.job} aria-label={text.names[script]}>
      <header className={styles.header}>
        <code className="truncate" title={command}>
          {command}
        </code>
        <span className={jobs.word}>
          {run?.endedAt === null && <Elapsed since={run.startedAt} />}
          {run?.endedAt && duration(run.endedAt - run.startedAt)}
        </span>
        {run && <CopyButton label={text.copy} value={run.output} />}
        {script === "run" && running && props.port && (
          <Button
            icon={ExternalLink}
            onClick={() => openInBrowser(`http://${hostName}:${props.port}`).catch(reportFailure)}
          >
            {text.port(props.port)}
          </Button>
        )}
        {failed && run && (
          <Button
            icon={Wrench}
            onClick={() => sendToAgent(workspace, fixPrompt(run)).catch(reportFailure)}
          >
            {text.fix}
          </Button>
        )}
        {running ? (
          <Button icon={CircleStop} busy={stop.isPending} onClick={() => stop.mutate()}>
            {text.stop[script]}
          </Button>
        ) : (
          <Button
            icon={untrusted ? ShieldCheck : Play}
            busy={start.isPending}
            onClick={() => start.mutate()}
          >
            {untrusted ? text.trustAndStart : state ? text.again : text.start}
          </Button>
        )}
      </header>
      {stale && !running && !unread && <p className={styles.stale}>{text.stale}</p>}
      {run && !running && !stale && !unread && (
        <div className={styles.findings} data-slim-notices>
          <Findings
            workspace={props.workspace}
            findings={run.findings}
            retry={() => call("script.start", { workspace, script })}
          />
        </div>
      )}
      <div
        ref={scroller}
        className={jobs.output}
        role="log"
        aria-label={text.output}
        aria-live="off"
      >
        {unread ? (
          <pre>
            <em>{text.untrusted}</em>
            {setup ? `\n\nsetup: ${setup.command}\ncheck: ${command}` : `\n\n${command}`}
          </pre>
        ) : (
          <pre>{run?.output || <em>{run ? text.noOutput : text.hints[script]}</em>}</pre>
        )}
      </div>
    </section>
  );
}
