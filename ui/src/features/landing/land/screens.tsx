// What the outcome dialog says and offers for each way that an attempt can end.

import type { ReactNode } from "react";
import { openInBrowser } from "../../../base/platform/desktop";
import { features } from "../../../extension/api";
import { FailureNotice } from "../../../extension/FailureNotice";
import type { InWorkspace } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { CheckFindings, Conflict, Drift, SpecProblem } from "../../../host/generated";
import { sendToAgent } from "../../../model/chats";
import { goHome } from "../../../model/place";
import { Findings, hasFix } from "../scripts/Findings";
import { fixPrompt } from "../scripts/fixPrompt";
import { trustShown, untrustedSetup } from "../scripts/scripts";
import { type AttemptResult, attempt, type LandOptions, useAttempts } from "./attempts";
import { ConflictList, withMarkers } from "./ConflictList";
import { text } from "./messages";
import { showRequest } from "./showRequest";
import { undoLanding } from "./undoLanding";
import { abortMerge, askToFix } from "./update";

export interface Ended extends InWorkspace {
  target: string;
  ending: AttemptResult;
  options?: LandOptions;
  onClose(): void;
}

interface Screen {
  title: string;
  explanation: string;
  /** Paths, or a command's output. */
  evidence?: string;
  /** What has buttons of its own. */
  details?: ReactNode;
  next?: NextStep;
  alternative?: NextStep;
}

export interface NextStep {
  label: string;
  take(): unknown;
}

export function screenFor({ workspace, target, ending: landing, options, onClose }: Ended): Screen {
  const landAgain = async (leaveSkipped = options?.leaveSkipped) =>
    options && attempt(workspace, target, { ...options, leaveSkipped });
  const leaving = (label: string, action: () => unknown) => ({
    label,
    async take() {
      await action();
      onClose();
    },
  });
  function fixSteps(findings: CheckFindings, prompt: string) {
    const fix = {
      label: text.fix,
      take: () => askToFix(workspace.id, prompt, { target, options }),
    };
    return {
      details: (
        <Findings workspace={workspace} findings={findings} retry={landAgain} onLeave={onClose} />
      ),
      ...(hasFix(findings) ? { alternative: fix } : { next: fix }),
    };
  }
  switch (landing.kind) {
    case "landed":
      return {
        title: text.landed(landing.branch),
        explanation: [
          text.landedHint(landing.paths.length, landing.commit.slice(0, 7)),
          landing.findings.length > 0 && text.landedWithFindings(landing.findings.length),
          landing.archived.length > 0 && text.rivalsArchived(landing.archived.length),
        ]
          .filter(Boolean)
          .join(" "),
        next: leaving(text.nextTask, () => goHome(workspace.project)),
        alternative: leaving(text.undo, () => undoLanding(workspace)),
      };
    case "pushed": {
      const { request: pullRequest, page, problem } = landing;
      const inTask = leaving(text.showRequest, () => showRequest(workspace.id));
      return {
        title: text.pushed(landing.branch, landing.remote),
        explanation: [
          pullRequest
            ? text.pullRequestOpened(pullRequest.number)
            : text.noPullRequest(Boolean(page)),
          landing.broughtIn.length > 0 && text.broughtIn(landing.broughtIn.length),
          specEvidence(landing) && text.pushedDrift,
        ]
          .filter(Boolean)
          .join(" "),
        evidence: specEvidence(landing),
        details: problem && <FailureNotice failure={problem} />,
        next: pullRequest
          ? inTask
          : page
            ? leaving(text.openPullRequest, () => openInBrowser(page))
            : undefined,
      };
    }
    case "untrusted": {
      const setup = untrustedSetup(workspace.id);
      return {
        title: text.untrusted,
        explanation: setup ? `${text.untrustedHint} ${text.alsoSetup}` : text.untrustedHint,
        evidence: setup ? `setup: ${setup.command}\ncheck: ${landing.command}` : landing.command,
        next: {
          label: text.trustAndLand,
          async take() {
            if (setup) await trustShown(workspace.id, "setup", setup.command);
            await trustShown(workspace.id, "check", landing.command);
            await landAgain();
          },
        },
      };
    }
    case "checkFailed": {
      const { exitCode, findings } = landing;
      const { setup } = findings;
      if (exitCode === null && (setup === null || setup.kind === "missing")) {
        return { title: text.checkStopped, explanation: text.nothingLanded };
      }
      const setupFailed = setup?.kind === "failed";
      return {
        title: setupFailed ? text.setupFailed : text.checkFailed,
        explanation: setupFailed ? text.nothingLanded : text.checkFailedHint(target),
        evidence: setupFailed ? landing.output : `$ ${landing.command}\n${landing.output}`,
        ...fixSteps(findings, fixPrompt(landing)),
      };
    }
    case "empty":
      return { title: text.empty, explanation: text.emptyHint(target) };
    case "stale":
      return {
        title: landing.byHook ? text.rewritten : text.stale,
        explanation: landing.byHook ? text.rewrittenHint : text.staleHint,
        evidence: landing.paths.join("\n"),
        next: leaving(text.reviewAgain, () => features.showReview(workspace.id, landing.paths[0])),
      };
    case "conflicts": {
      if (landing.details.length === 0) {
        const review = leaving(text.review, () => features.showReview(workspace.id));
        return { title: text.resolved, explanation: text.resolvedHint, next: review };
      }
      const showLeft = (details: Conflict[]) =>
        useAttempts.setState(({ [workspace.id]: shown }) =>
          shown?.ending === landing
            ? { [workspace.id]: { ...shown, ending: { ...landing, details } } }
            : {},
        );
      const paths = withMarkers(landing.details);
      const isBase = landing.details.some(({ kind }) => kind !== "subagent");
      const prompt = isBase ? text.resolvePrompt(target, paths) : text.subagentPrompt(paths);
      const resolve = () => sendToAgent(workspace.id, prompt);
      return {
        title: isBase ? text.conflicts(target) : text.subagentConflicts,
        explanation: isBase ? text.conflictsHint(target) : text.subagentConflictsHint,
        details: (
          <ConflictList
            workspace={workspace.id}
            base={target}
            conflicts={landing.details}
            current={(path) => {
              features.showReview(workspace.id, path);
              onClose();
            }}
            onResolved={showLeft}
          />
        ),
        next: paths.length > 0 ? leaving(text.resolve, resolve) : undefined,
        alternative: isBase ? leaving(text.abort, () => abortMerge(workspace.id)) : undefined,
      };
    }
    case "localEdits":
      return {
        title: text.localEdits,
        explanation: text.localEditsHint(target),
        evidence: landing.paths.join("\n"),
        next: { label: text.tryAgain, take: () => landAgain() },
      };
    case "skippedFiles":
      return {
        title: text.skipped,
        explanation: text.skippedHint,
        evidence: landing.paths.join("\n"),
        next: { label: text.landWithout, take: () => landAgain(true) },
      };
    case "specsDrifted": {
      const { drifted, problems } = landing;
      const confirm = {
        label: text.confirmAndLand,
        async take() {
          for (const { id, mark } of drifted)
            await call("spec.confirm", { workspace: workspace.id, id, mark });
          await landAgain();
        },
      };
      return {
        title: problems.length > 0 ? text.specsBroken : text.specsDrifted(drifted.length),
        explanation: text.specsDriftedHint,
        evidence: specEvidence(landing),
        next: leaving(problems.length > 0 ? text.fix : text.updateSpec, () =>
          features.askToUpdateSpecs(workspace.id, drifted, problems),
        ),
        alternative: problems.length > 0 ? undefined : confirm,
      };
    }
    case "unpublished":
      return {
        title: text.unpublished(landing.base),
        explanation: text.unpublishedHint,
        evidence: landing.commits
          .map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`)
          .join("\n"),
        alternative: {
          label: text.pushWithBase,
          take: async () => options && attempt(workspace, target, { ...options, withBase: true }),
        },
      };
    case "hookFailed": {
      const { output, setup } = landing;
      const findings = { rewrote: [], leftBehind: [], setup };
      if (setup?.kind === "failed") {
        return {
          title: text.setupFailed,
          explanation: text.nothingLanded,
          evidence: output,
          ...fixSteps(findings, fixPrompt({ command: setup.command, output, findings })),
        };
      }
      return {
        title: text.hookFailed,
        explanation: text.hookFailedHint,
        evidence: output,
        ...fixSteps(findings, text.fixPrompt(output)),
      };
    }
  }
}

function specEvidence({
  drifted,
  problems,
}: {
  drifted: Drift[];
  problems: SpecProblem[];
}): string {
  const reasons = ({ path, files, claims, loosened }: Drift) =>
    [
      path,
      ...claims.map((it) => `“${it.text}” ← ${it.target}`),
      ...loosened,
      ...(claims.length > 0 ? [] : files),
    ].join("\n  ");
  return [
    ...drifted.map(reasons),
    ...problems.map(({ path, line, message }) => `${path}:${line}: ${message}`),
  ].join("\n");
}
