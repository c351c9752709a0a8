// What may explain a check or a hook that did not pass, each with the button that fixes it.

import type { ReactNode } from "react";
import { Button } from "../../../base/components/Button";
import { Notice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { CheckFindings, SetupProblem, Workspace } from "../../../host/generated";
import { openSettings } from "../../../model/settingsDialog";
import { useSignals } from "../../../model/signals";
import { text } from "./messages";
import { trustShown } from "./scripts";

interface Props {
  workspace: Workspace;
  /** Runs what failed once more. */
  retry(): Promise<unknown>;
  /** Called before the person is taken elsewhere. */
  onLeave?(): void;
}

/** Whether a button here is likelier to help than the agent is. */
export const hasFix = ({ rewrote, setup }: CheckFindings) =>
  rewrote.length > 0 ||
  setup?.kind === "untrusted" ||
  (setup?.kind === "missing" && setup.suggested !== null);

export function Findings({ findings, ...props }: Props & { findings: CheckFindings }) {
  const { rewrote, leftBehind, setup } = findings;
  const workspace = props.workspace.id;
  async function apply() {
    const outcome = await call("check.apply", { workspace });
    props.onLeave?.();
    features.reportPatch(workspace, outcome);
    if (outcome.kind === "applied") features.showReview(workspace, outcome.paths[0]);
  }
  return (
    <>
      {rewrote.length > 0 && (
        <Notice tone="warning" message={text.rewrote} output={rewrote.join("\n")}>
          <FixButton act={apply}>{text.apply}</FixButton>
        </Notice>
      )}
      {leftBehind.length > 0 && (
        <Notice
          tone="warning"
          message={text.leftBehind}
          output={leftBehind.join("\n")}
          hint={text.leftBehindHint}
        />
      )}
      {setup && <SetupNotice {...props} problem={setup} />}
    </>
  );
}

function SetupNotice({ problem, workspace, retry, onLeave }: Props & { problem: SetupProblem }) {
  const scripts = useSignals(workspace.id)?.scripts ?? [];
  function toSettings() {
    onLeave?.();
    openSettings("project");
  }
  const settings = <Button onClick={toSettings}>{text.openSettings}</Button>;
  switch (problem.kind) {
    case "missing": {
      const { suggested } = problem;
      if (suggested === null) {
        return (
          <Notice tone="warning" message={text.noSetup} hint={text.noSetupHint}>
            {settings}
          </Notice>
        );
      }
      // Saving trusts each of the project's commands, so none may stay unread.
      const unread = scripts.filter((each) => each.untrusted);
      const lines = [{ script: "setup", command: suggested }, ...unread].map(
        ({ script, command }) => `${script}: ${command}`,
      );
      return (
        <Notice
          tone="warning"
          message={text.noSetup}
          output={lines.join("\n")}
          hint={unread.length > 0 ? text.alsoTrusts : null}
        >
          <FixButton act={() => saveSetup(workspace, suggested).then(retry)}>
            {text.useSetup}
          </FixButton>
        </Notice>
      );
    }
    case "untrusted":
      return (
        <Notice
          tone="warning"
          message={text.setupUntrusted}
          output={problem.command}
          hint={text.untrusted}
        >
          <FixButton act={() => trustShown(workspace.id, "setup", problem.command).then(retry)}>
            {text.trustAndRetry}
          </FixButton>
        </Notice>
      );
    case "failed":
      return (
        <Notice tone="warning" message={text.setupFailed} output={problem.command}>
          {settings}
        </Notice>
      );
  }
}

async function saveSetup({ id, project }: Workspace, setup: string): Promise<void> {
  const { settings } = await call("project.settings", { project }, true);
  await call("project.saveSettings", { project, base: settings, settings: { ...settings, setup } });
  refresh(filesOf(id));
}

function FixButton(props: { act(): Promise<unknown>; children: ReactNode }) {
  const acting = useAction(() => props.act().catch(reportFailure));
  return (
    <Button variant="primary" busy={acting.isPending} onClick={() => acting.mutate()}>
      {props.children}
    </Button>
  );
}
