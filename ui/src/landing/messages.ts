import { counted, translated } from "../language/catalogue";

const english = {
  land: "Land",
  command: "Land or push this task…",
  theBase: "HEAD",
  title: (base: string) => `Land this task on ${base}`,
  landOn: (base: string) => `Land on ${base}`,
  message: "Commit message",
  drafting: "The model is drafting one…",
  undrafted: "The model could not draft one, so this is the task's title.",
  messageHint: (keeps: boolean): string =>
    keeps ? "For the work that has no commit yet." : "Committed with your hooks and signing.",
  commits: "Commits",
  ownCommits: (count: number) => `This task has ${counted(count, "commit")} of its own`,
  squash: "Squash",
  keep: "Keep",
  behind: (base: string, commits: number) =>
    `Merges ${counted(commits, "new commit")} from ${base} first`,
  willCheck: (command: string) => `Lands only if the check passes: ${command}`,
  push: "Push for review",
  pushAgain: "Push to the request",
  landing: (base: string) => `Landing on ${base}`,
  pushing: "Pushing this task",
  stopLanding: "Stop",
  background: "Go on in the background",
  ended: (title: string, pushes: boolean, done: boolean) =>
    `${done ? (pushes ? "Pushed" : "Landed") : pushes ? "Not pushed" : "Not landed"}: ${title}`,
  show: "Show",
  branch: "Branch to land on",
  branchHint:
    "This task did not start from a branch. Name one, or it lands on the project folder's HEAD.",
  summary: (files: number) => `${counted(files, "file")}, exactly as shown in Review`,
  cancel: "Cancel",
  done: "Done",
  notNow: "Close",
  working: "The agent is still working.",
  workingHint: "Let it finish or stop it, then review what it did.",
  landed: (branch: string) => `Landed on ${branch}`,
  landedHint: (files: number, commit: string) =>
    `${counted(files, "file")} changed, as of commit ${commit}. Nothing was pushed.`,
  nextTask: "Start the next task",
  empty: "Nothing to land",
  emptyHint: (base: string) => `Everything in this task is on ${base} already.`,
  stale: "The files changed after your review",
  staleHint: "Nothing was landed. Read what changed in these files, then land again.",
  reviewAgain: "Review new changes",
  conflicts: (base: string) => `This task conflicts with ${base}`,
  conflictsHint: (base: string) =>
    `${base} has changed the same lines. The conflicts are in this task only, and ${base} is as it was. The agent can finish the merge, and you review the result.`,
  resolve: "Ask the agent to resolve",
  resolvePrompt: (base: string, paths: string[]) =>
    `This task conflicts with ${base} in:\n${paths.map((path) => `- ${path}`).join("\n")}\n\nThe merge of ${base} into this workspace has been started. Finish it by editing these files so that both sides keep their intent. Leave no conflict markers, and run the tests. There is no need to commit.`,
  localEdits: "Your own edits are in the way",
  localEditsHint: (base: string) =>
    `Nothing was landed and nothing was overwritten. These files have uncommitted changes where ${base} is checked out. Commit or move them, then try again.`,
  tryAgain: "Try again",
  skipped: "Some files would stay behind",
  skippedHint:
    "These are too large, unreadable or repositories of their own, so they were not part of your review. If you land without them, they stay in the task's folder.",
  landWithout: "Land without them",
  hookFailed: "A git hook refused the commit",
  hookFailedHint: "Nothing was landed. This is what the hook said.",
  fix: "Ask the agent to fix it",
  fixPrompt: (output: string) =>
    `A git hook refused to commit this work. Fix what it reports, and leave the hook as it is. Its output:\n\n${output}`,
  untrusted: "The project's check is not trusted",
  untrustedHint:
    "Nothing was landed. This command comes from the repository, and would run with your rights before the work lands.",
  trustAndLand: "Trust and land",
  checkFailed: "The check failed",
  checkFailedHint: (base: string) =>
    `Nothing was landed. It ran on this work merged with ${base}, and the task's folder now holds that merge.`,
  checkStopped: "The check was stopped",
  checkStoppedHint: "Nothing was landed.",
  pushed: (branch: string, remote: string) => `Pushed ${branch} to ${remote}`,
  requested: (request: number) =>
    `Its request is number ${request}. The rail follows it and its checks.`,
  unrequested: (hasPage: boolean): string =>
    hasPage
      ? "Open the request on the forge's own page. With gh or glab signed in, Signalbox opens and follows it for you."
      : "That remote is a folder, so there is no request to open.",
  openRequest: "Open in the browser",

  collisions: "Conflicts",
  conflictCount: (files: number) => counted(files, "conflict"),
  moreFiles: (files: number) => `And ${counted(files, "more file")}`,
  foreseenWithTask: "Both change the same lines. Whichever lands second will have to be merged.",
  foreseenWithBase: "The base has changed the same lines since this task began.",
  stillUnresolved: "The base is merged in, and these files are still to be resolved.",
  goToRival: "Go to the other",
  update: (base: string) => `Update from ${base}`,
  updateCommand: "Update from base",
  updated: (base: string, files: number) => `Updated ${counted(files, "file")} from ${base}.`,
  upToDate: (base: string) => `This task has all of ${base} already.`,
  notUpdated: "Not updated: the base would overwrite these ignored files.",

  undo: "Undo landing",
  undoCommand: "Undo the latest landing",
  undone: "The landing is undone.",
  undoneHint: (revert?: string) =>
    `${revert ? `Commit ${revert} reverts it.` : "Its commit is off the base."} The work is back in the task.`,
  nothingToUndo: "The base holds no landing of this task.",
  notUndone: {
    conflicts: "Not undone: later commits changed the same lines.",
    localEdits: "Not undone: your uncommitted edits are in the way.",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
