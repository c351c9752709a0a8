import type { InWorkspace } from "../app/parts";
import { tellAgent } from "../chat/shown";
import { Button } from "../components/Button";
import { Dialog, DialogActions } from "../components/Dialog";
import { ErrorNotice } from "../components/ErrorNotice";
import { openInBrowser } from "../platform/desktop";
import { call } from "../protocol/host";
import { useAction } from "../protocol/queries";
import { showReview } from "../review/jump";
import { text as scripts } from "../scripts/messages";
import { trustScript } from "../scripts/scripts";
import { text as specs } from "../specs/messages";
import { goHome } from "../state/place";
import { attempt, type Ending, undoLanding, type Wish } from "./attempts";
import styles from "./landing.module.css";
import { text } from "./messages";

interface Props extends InWorkspace {
  base: string;
  ending: Ending;
  wish?: Wish;
  onClose(): void;
}

interface Screen {
  title: string;
  explanation: string;
  /** Paths, or a command's output. */
  evidence?: string;
  way?: Way;
  otherWay?: Way;
}

interface Way {
  label: string;
  take(): unknown;
}

function screenFor({ workspace, base, ending: landing, wish, onClose }: Props): Screen {
  const landAgain = (leaveSkipped = wish?.leaveSkipped) =>
    wish && attempt(workspace, { ...wish, leaveSkipped });
  const leaving = (label: string, action: () => unknown) => ({
    label,
    async take() {
      await action();
      onClose();
    },
  });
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
    case "untrusted":
      return {
        title: text.untrusted,
        explanation: text.untrustedHint,
        evidence: landing.command,
        way: {
          label: text.trustAndLand,
          async take() {
            const { scripts } = await call("script.list", { workspace: workspace.id });
            // Only the command that is on show is trusted.
            const shown = scripts.find(
              (it) => it.script === "check" && it.command === landing.command,
            );
            if (shown?.untrusted) await trustScript(workspace.id, shown.untrusted);
            await landAgain();
          },
        },
      };
    case "checkFailed":
      return landing.exitCode === null
        ? { title: text.checkStopped, explanation: text.checkStoppedHint }
        : {
            title: text.checkFailed,
            explanation: text.checkFailedHint(base),
            evidence: `$ ${landing.command}\n${landing.output}`,
            way: leaving(text.fix, () => tellAgent(workspace.id, scripts.fixPrompt(landing))),
          };
    case "empty":
      return { title: text.empty, explanation: text.emptyHint(base) };
    case "stale":
      return {
        title: text.stale,
        explanation: text.staleHint,
        evidence: landing.paths.join("\n"),
        way: leaving(text.reviewAgain, () => showReview(workspace.id, landing.paths[0])),
      };
    case "conflicts":
      return {
        title: text.conflicts(base),
        explanation: text.conflictsHint(base),
        evidence: landing.paths.join("\n"),
        way: leaving(text.resolve, () =>
          tellAgent(workspace.id, text.resolvePrompt(base, landing.paths)),
        ),
      };
    case "localEdits":
      return {
        title: text.localEdits,
        explanation: text.localEditsHint(base),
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
        title: specs.refused(drifted.length),
        explanation: specs.refusedHint,
        evidence: drifted.map(({ path, files }) => [path, ...files].join("\n  ")).join("\n"),
        way: leaving(specs.update, () => tellAgent(workspace.id, specs.updatePrompt(drifted))),
        otherWay: {
          label: specs.confirmAndLand,
          async take() {
            for (const { id } of drifted) {
              await call("spec.confirm", { workspace: workspace.id, id, snapshot: wish?.snapshot });
            }
            await landAgain();
          },
        },
      };
    }
    case "hookFailed":
      return {
        title: text.hookFailed,
        explanation: text.hookFailedHint,
        evidence: landing.output,
        way: leaving(text.fix, () => tellAgent(workspace.id, text.fixPrompt(landing.output))),
      };
  }
}

/** A test run says what failed at its end. */
function showEnd(output: HTMLElement | null) {
  output?.scrollTo(0, output.scrollHeight);
}

/** How an attempt to land ended, and the way on from there. */
export function Outcome(props: Props) {
  const { title, explanation, evidence, way, otherWay } = screenFor(props);
  const landed = props.ending.kind === "landed" || props.ending.kind === "pushed";
  const going = useAction(async (taken: Way) => taken.take());
  return (
    <Dialog title={title} onClose={props.onClose}>
      <p className={styles.explanation}>{explanation}</p>
      {evidence && (
        <pre
          className={styles.evidence}
          ref={props.ending.kind === "checkFailed" ? showEnd : undefined}
        >
          {evidence.trimEnd()}
        </pre>
      )}
      {going.error && <ErrorNotice failure={going.error} />}
      <DialogActions>
        <Button onClick={props.onClose}>{landed ? text.done : text.notNow}</Button>
        {otherWay && (
          <Button disabled={going.isPending} onClick={() => going.mutate(otherWay)}>
            {otherWay.label}
          </Button>
        )}
        {way && (
          <Button
            variant="primary"
            autoFocus={props.ending.kind === "landed"}
            busy={going.isPending}
            onClick={() => going.mutate(way)}
          >
            {way.label}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
