import { useEffect, useState } from "react";
import * as z from "zod/mini";
import { reportFailure } from "../../../base/feedback/toasts";
import { call, subscriptions } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { Script, ScriptRun, WorkspaceId } from "../../../host/generated";
import { showPane } from "../../../model/layout";
import { remembered } from "../../../model/remembered";
import { signalsOf } from "../../../model/signals";

export const SCRIPTS = ["setup", "check", "run"] as const;
export const shownScript = remembered("script", z.enum(SCRIPTS), "check");

export function showScript(workspace: WorkspaceId, script: Script): void {
  shownScript.set(script, workspace);
  showPane(workspace, "bottom", "scripts");
}

/** Shows a script, and starts it unless the person has yet to read and trust it. */
export async function startScript(workspace: WorkspaceId, script: Script): Promise<void> {
  showScript(workspace, script);
  const signal = signalsOf(workspace)?.scripts.find((each) => each.script === script);
  if (!signal || signal.untrusted) return;
  await call("script.start", { workspace, script }).catch(reportFailure);
}

export function stopScript(workspace: WorkspaceId, script: Script) {
  return call("script.stop", { workspace, script }).catch(reportFailure);
}

export async function trustScript(workspace: WorkspaceId, hash: string): Promise<void> {
  await call("trust.grant", { workspace, hashes: [hash] });
  refresh(filesOf(workspace));
}

/** The setup that a check would have to do without, so that one question serves for both. */
export const untrustedSetup = (workspace: WorkspaceId) =>
  signalsOf(workspace)?.scripts.find((each) => each.script === "setup" && each.untrusted);

/** Trusts a script, unless its command has changed from the one that the person read. */
export async function trustShown(workspace: WorkspaceId, script: Script, command: string) {
  const { scripts } = await call("script.list", { workspace }, true);
  const shown = scripts.find((each) => each.script === script && each.command === command);
  if (shown?.untrusted) await trustScript(workspace, shown.untrusted);
}

/** A script's latest run in a workspace, with its output as it comes. */
export function useRun(workspace: WorkspaceId, script: Script): ScriptRun | undefined {
  const [runs, setRuns] = useState<ScriptRun[]>([]);
  useEffect(
    () =>
      subscriptions.follow(
        { kind: "scripts", workspace },
        {
          start: (state) => state.kind === "scripts" && setRuns(state.runs),
          apply(event) {
            if (event.kind !== "script" || event.workspace !== workspace) return;
            const { run } = event;
            setRuns((before) => [...before.filter((each) => each.script !== run.script), run]);
          },
          fail: reportFailure,
        },
      ),
    [workspace],
  );
  return runs.find((run) => run.script === script);
}
