// What the outcome dialog says and offers for each way that an attempt can end.

import type { ReactNode } from "react";
import { openInBrowser } from "../../../base/platform/desktop";
import { features } from "../../../extension/api";
import type { InWorkspace } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import type { CheckFindings, Conflict } from "../../../host/generated";
import { tellAgent } from "../../../model/chats";
import { goHome } from "../../../model/place";
import { Findings, hasRemedy } from "../scripts/Findings";
import { fixPrompt } from "../scripts/fixPrompt";
import { trustShown, untrustedSetup } from "../scripts/scripts";
import { attempt, type Ending, useAttempts, type Wish } from "./attempts";
import { ConflictList, withMarkers } from "./ConflictList";
import { text } from "./messages";
import { undoLanding } from "./undoLanding";
import { abortMerge, askToFix } from "./update";

export interface Ended extends InWorkspace {
  target: string;
  ending: Ending;
  wish?: Wish;
  onClose(): void;
}

interface Screen {
  title: string;
  explanation: string;
  /** Paths, or a command's output. */
  evidence?: string;
  /** What has buttons of its own. */
  details?: ReactNode;
  way?: Way;
  otherWay?: Way;
}

export interface Way {
  label: string;
  take(): unknown;
}

export function screenFor({ workspace, target, ending: landing, wish, onClose }: Ended): Screen {
  const landAgain = async (leaveSkipped = wish?.leaveSkipped) =>
    wish && attempt(workspace, target, { ...wish, leaveSkipped });
  const leaving = (label: string, action: () => unknown) => ({
    label,
    async take() {
      await action();
      onClose();
    },
  });
  function waysToFix(findings: CheckFindings, prompt: string) {
    const fix = { label: text.fix, take: () => askToFix(workspace.id, prompt, { target, wish }) };
    return {
      details: (
        <Findings workspace={workspace} findings={findings} retry={landAgain} onLeave={onClose} />
      ),
      ...(hasRemedy(findings) ? { otherWay: fix } : { way: fix }),
    };
  }
  switch (landing.kind) {
    case "landed":
      return {
        title: text.landed(landing.branch),
        explanation: text.landedHint(landing.paths.length, landing.commit.slice(0, 7)),
        way: leaving(text.nextTask, () => goHome(workspace.project)),
        otherWay: leaving(text.undo, () => undoLanding(workspace)),
      };
    case "pushed": {
      const { request, page, problem } = landing;
      const link = request?.url ?? page;
      return {
        title: text.pushed(landing.branch, landing.remote),
        explanation: request ? text.requested(request.number) : text.unrequested(Boolean(page)),
        evidence: problem ? `${problem.message}\n${problem.hint ?? ""}` : undefined,
        way: link ? leaving(text.openRequest, () => openInBrowser(link)) : undefined,
      };
    }
    case "untrusted": {
      const setup = untrustedSetup(workspace.id);
      return {
        title: text.untrusted,
        explanation: setup ? `${text.untrustedHint} ${text.alsoSetup}` : text.untrustedHint,
        evidence: setup ? `setup: ${setup.command}\ncheck: ${landing.command}` : landing.command,
        way: {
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
        ...waysToFix(findings, fixPrompt(landing)),
      };
    }
    case "empty":
      return { title: text.empty, explanation: text.emptyHint(target) };
    case "stale":
      return {
        title: landing.byHook ? text.rewritten : text.stale,
        explanation: landing.byHook ? text.rewrittenHint : text.staleHint,
        evidence: landing.paths.join("\n"),
        way: leaving(text.reviewAgain, () => features.showReview(workspace.id, landing.paths[0])),
      };
    case "conflicts": {
      if (landing.details.length === 0) {
        const review = leaving(text.review, () => features.showReview(workspace.id));
        return { title: text.resolved, explanation: text.resolvedHint, way: review };
      }
      const showLeft = (details: Conflict[]) =>
        useAttempts.setState(({ [workspace.id]: shown }) =>
          shown?.ending === landing
            ? { [workspace.id]: { ...shown, ending: { ...landing, details } } }
            : {},
        );
      const paths = withMarkers(landing.details);
      const resolve = () => tellAgent(workspace.id, text.resolvePrompt(target, paths));
      return {
        title: text.conflicts(target),
        explanation: text.conflictsHint(target),
        details: (
          <ConflictList
            workspace={workspace.id}
            base={target}
            conflicts={landing.details}
            onShow={(path) => {
              features.showReview(workspace.id, path);
              onClose();
            }}
            onResolved={showLeft}
          />
        ),
        way: paths.length > 0 ? leaving(text.resolve, resolve) : undefined,
        otherWay: leaving(text.abort, () => abortMerge(workspace.id)),
      };
    }
    case "localEdits":
      return {
        title: text.localEdits,
        explanation: text.localEditsHint(target),
        evidence: landing.paths.join("\n"),
        way: { label: text.tryAgain, take: () => landAgain() },
      };
    case "skippedFiles":
      return {
        title: text.skipped,
        explanation: text.skippedHint,
        evidence: landing.paths.join("\n"),
        way: { label: text.landWithout, take: () => landAgain(true) },
      };
    case "specsDrifted": {
      const { drifted } = landing;
      return {
        title: text.specsDrifted(drifted.length),
        explanation: text.specsDriftedHint,
        evidence: drifted.map(({ path, files }) => [path, ...files].join("\n  ")).join("\n"),
        way: leaving(text.updateSpec, () => features.askToUpdateSpecs(workspace.id, drifted)),
        otherWay: {
          label: text.confirmAndLand,
          async take() {
            for (const { id } of drifted) {
              await call("spec.confirm", { workspace: workspace.id, id, snapshot: wish?.snapshot });
            }
            await landAgain();
          },
        },
      };
    }
    case "hookFailed": {
      const { output, setup } = landing;
      const findings = { rewrote: [], leftBehind: [], setup };
      if (setup?.kind === "failed") {
        return {
          title: text.setupFailed,
          explanation: text.nothingLanded,
          evidence: output,
          ...waysToFix(findings, fixPrompt({ command: setup.command, output, findings })),
        };
      }
      return {
        title: text.hookFailed,
        explanation: text.hookFailedHint,
        evidence: output,
        ...waysToFix(findings, text.fixPrompt(output)),
      };
    }
  }
}
