// Each signal as a shape and a word, so that the inbox, the top bar and the panes agree.

import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  History,
  ShieldAlert,
  TriangleAlert,
} from "lucide-react";
import type { Mark } from "../../../base/components/Mark";
import type { Failure } from "../../../base/feedback/failure";
import type { Collision, PullRequest, ScriptSignal, Workspace } from "../../../host/generated";
import { useOverview } from "../../../model/overview";
import { text } from "./messages";

export function scriptMark({ script, state, stale, untrusted }: ScriptSignal): Mark {
  const words = text.scripts[script];
  if (state?.kind === "running") return { word: words.running };
  if (untrusted) return { icon: ShieldAlert, tone: "warning", word: words.untrusted };
  if (!state) return { icon: CircleDashed, word: words.never };
  if (state.kind === "stopped") return { icon: CirclePause, word: words.stopped };
  if (stale) return { icon: History, word: text.stale, tip: text.staleHint(state.code === 0) };
  return state.code === 0
    ? { icon: CircleCheck, tone: "good", word: words.passed }
    : { icon: CircleX, tone: "bad", word: words.failed };
}

const PULL_REQUEST_ICONS = {
  draft: GitPullRequestDraft,
  open: GitPullRequest,
  merged: GitMerge,
  closed: GitPullRequestClosed,
};
const CHECK_TONES = { pending: undefined, passed: "good", failed: "bad" } as const;

export const isSettled = ({ state }: PullRequest) => state === "merged" || state === "closed";

/** With a `problem`, it is what the forge last said, and may no longer be true. */
export function pullRequestMark(pullRequest: PullRequest, problem?: Failure | null): Mark {
  const { checks, decision } =
    isSettled(pullRequest) || problem ? { checks: null, decision: null } : pullRequest;
  const words = [
    text.pullRequest(pullRequest),
    checks && text.pullRequestChecks[checks],
    decision && text.decisions[decision],
    problem && text.notUpdated,
  ];
  const tone =
    problem || decision === "changesRequested" ? "warning" : CHECK_TONES[checks ?? "pending"];
  return {
    icon: PULL_REQUEST_ICONS[pullRequest.state],
    tone: checks === "failed" ? "bad" : tone,
    word: words.filter(Boolean).join(" · "),
    tip: problem?.message,
  };
}

/** The workspace on the other side, unless that is the base. */
export function rivalIn(collision: Collision, workspace: Workspace): Workspace | undefined {
  const name = collision.workspaces.find((each) => each !== workspace.name);
  const all = Object.values(useOverview.getState().workspaces).map((each) => each.workspace);
  const rival = all.find((each) => each.project === workspace.project && each.name === name);
  return collision.with === "workspace" ? rival : undefined;
}

export function collisionMark(collision: Collision, workspace: Workspace): Mark {
  const rival = rivalIn(collision, workspace);
  const other =
    rival?.kind === "default" ? text.folder : (rival?.name ?? collision.workspaces[1] ?? "");
  const word = collision.with === "merge" ? text.unresolved(other) : text.conflicts(other);
  const tip = [word, ...collision.paths.slice(0, 20)].join("\n");
  return { icon: TriangleAlert, tone: "warning", word, tip };
}
