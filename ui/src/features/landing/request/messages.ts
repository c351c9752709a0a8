import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  pullRequest: "Pull request",
  show: "Show the pull request",
  none: "No pull request",
  noneHint: "Push this task for review to open one.",
  byInto: (author: string, base: string) => `· by ${author}, into ${base}`,
  markReady: "Mark ready",
  merge: "Merge…",
  refresh: "Ask the forge again",
  openPage: "Open in the browser",
  notPushed: "The task's files differ from what was pushed.",
  edited: "The files here were edited, and differ from the pull request.",
  push: "Push…",
  description: "Description",
  checks: "Checks",
  noChecks: "The latest commit has no checks.",
  states: { pending: "Running", passed: "Passed", failed: "Failed" },
  openCheck: "Open the check in the browser",
  log: "Log",
  noLog: "The forge has no log of this check.",
  send: "Send to the agent",
  sendAll: (count: number) => `Send all ${count} to the agent`,
  autoFix: (rounds: number) =>
    `Send failures and members' comments to the agent by themselves, up to ${rounds} times. You still push.`,
  roundsUsed: (used: number, of: number) => `Sent ${used} of ${of} times.`,
  threads: "Comments",
  noThreads: "Nobody has commented.",
  mergeTitle: (base: string) => `Merge into ${base}`,
  mergeHint: (commit: string) => `Merges commit ${commit}, and nothing that is pushed after it.`,
  mergeConfirm: "Merge",
  mergeAnyway: "Merge anyway",
  method: "How to merge",
  methods: {
    merge: "Merge commit",
    squash: "Squash",
    rebase: "Rebase",
    fastForward: "Fast-forward",
  },
  files: (count: number) => `${counted(count, "file")}, exactly as shown in Review`,
  merged: (base: string) => `Merged into ${base}`,
  notMerged: "Nothing was merged.",
  review: "Review",
  refusals: {
    stale: "The pull request has changed since you reviewed it.",
    notPushed: "The task has changes that are not pushed. Push them first.",
    draft: "It is a draft. Mark it ready first.",
    closed: "It is no longer open.",
    unreviewed: (base: string) =>
      `It would bring ${base} more than Review showed. Update from the base, then review it again.`,
    stacked: (parent: string) => `It is stacked on ${parent}. Merge that first.`,
    checksFailed: (names: string[]) => `These checks failed: ${names.join(", ")}.`,
    checksPending: (names: string[]) => `These checks are still running: ${names.join(", ")}.`,
  },
  foreign: "This is someone else's code. Nothing runs it until you allow that.",
  allow: "Allow it to run…",
  allowTitle: "Let this code run?",
  allowHint:
    "The project's setup starts now, and checks and the agent's commands can run it from then on. Read the change first. If its author pushes again, you are asked again.",
  allowConfirm: "Allow",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
