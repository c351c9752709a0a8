import { counted, translated } from "../../../base/i18n/catalogue";
import type { ConflictKind } from "../../../host/generated";

const english = {
  land: "Land",
  command: "Land or push this task…",
  theBase: "HEAD",
  title: "Land this task",
  landOn: (base: string) => `Land on ${base}`,
  message: "Commit message",
  drafting: "The model is drafting one…",
  undrafted: "The model could not draft one, so this is the task's title.",
  messageHint: (keeps: boolean): string =>
    keeps ? "For the work that has no commit yet." : "Committed with your hooks and signing.",
  afterSteps: "For what changed after the last step. Each step's commit has its title.",
  commits: "Commits",
  ownCommits: (count: number) => `This task has ${counted(count, "commit")} of its own`,
  othersCommits: (count: number) =>
    `This task holds ${counted(count, "commit")} by other people. Their commits keep their authors, so nothing is squashed.`,
  carried: (count: number) =>
    count === 1
      ? "1 commit lands as it is, before the task's"
      : `${counted(count, "commit")} land as they are, before the task's`,
  carriedUnread: (count: number) =>
    `Landing also brings ${counted(count, "commit")} that this task started from, not shown below`,
  onRemote: "on the remote",
  dropped: (count: number) =>
    `${counted(count, "commit")} that this task started from ${count === 1 ? "was" : "were"} dropped from the base, and will not land`,
  squash: "Squash",
  keep: "Keep",
  behind: (base: string, commits: number) =>
    `Merges ${counted(commits, "new commit")} from ${base} first`,
  willCheck: (command: string) => `Lands only if the check passes: ${command}`,
  push: "Push for review",
  pushAgain: "Push to the pull request",
  landing: (base: string) => `Landing on ${base}`,
  pushing: "Pushing this task",
  stopLanding: "Stop",
  background: "Go on in the background",
  ended: (title: string, pushes: boolean, done: boolean) =>
    `${done ? (pushes ? "Pushed" : "Landed") : pushes ? "Not pushed" : "Not landed"}: ${title}`,
  show: "Show",
  branch: "Branch to land on",
  branches: "Branches",
  chooseBranch: "Choose a branch",
  findBranch: "Find a branch",
  noSuchBranch: (name: string) => `There is no local branch named ${name}. Choose one that exists.`,
  nameBranch: "Name the branch that this task lands on.",
  editProblem: "Open in your editor",
  summary: (files: number) => `${counted(files, "file")}, exactly as Review has them`,
  cancel: "Cancel",
  done: "Done",
  notNow: "Close",
  steps: "One for each step",
  builtInSteps: (count: number) => `This task was built in ${count} steps`,
  unfinished: (reason: string) => `This task is not finished. ${reason}.`,
  blocks: "The reviewer blocks this change.",
  openFindings: (count: number) => `${counted(count, "finding")} still open`,
  landedWithFindings: (count: number) => `It landed with ${counted(count, "finding")} open.`,
  rivalsArchived: (count: number) =>
    count === 1 ? "The other attempt is archived." : `The ${count} other attempts are archived.`,
  working: "The agent is still working.",
  workingHint: "Let it finish or stop it, then review what it did.",
  landed: (branch: string) => `Landed on ${branch}`,
  landedHint: (files: number, commit: string) =>
    `${counted(files, "file")} changed, as of commit ${commit}. Nothing was pushed.`,
  nextTask: "Start the next task",
  empty: "Nothing to land",
  emptyHint: (base: string) => `Everything in this task is on ${base} already.`,
  stale: "The files changed after your review",
  staleHint:
    "Nothing was landed. These files were edited since. Read what changed, then land again.",
  rewritten: "A commit hook rewrote files",
  rewrittenHint: "Nothing was landed. Its changes are now in the task. Read them, then land again.",
  abort: "Take the merge back",
  aborted: "The task is as it was before the merge.",
  notAborted: "The merge was not taken back. These files are in the way.",
  alsoSetup: "The check needs the setup, so that is trusted too.",
  reviewAgain: "Review new changes",
  conflicts: (base: string) => `This task conflicts with ${base}`,
  subagentConflicts: "A subagent's work is not fully merged",
  subagentConflictsHint: "Resolve each file, then review the result.",
  subagentPrompt: (paths: string[]) =>
    `Merging a subagent's work left conflicts in:\n${paths.map((path) => `- ${path}`).join("\n")}\n\nResolve the markers so that both sides keep their intent. From a file that was set aside, take what is needed and delete it. Run the tests.`,
  conflictsHint: (base: string) =>
    `The conflicts are in this task only, and ${base} is as it was. Resolve each file, then review the result.`,
  conflictKinds: {
    subagent: (_: string) => "Left by the merge of a subagent's work.",
    markers: (base: string) => `${base} changed the same lines.`,
    deletedByBase: (base: string) => `${base} deleted this file, and the task changed it.`,
    deletedByTask: (base: string) => `The task deleted this file, and ${base} changed it.`,
    binary: (base: string) => `${base} changed it too, and it is not text.`,
    moved: (base: string) => `The task or ${base} moved it, or put a folder in its place.`,
  } satisfies Record<ConflictKind, unknown>,
  keepFile: "Keep",
  deleteFile: "Delete",
  keepTasks: "Keep the task's",
  takeBases: (base: string) => `Take ${base}'s`,
  resolved: "No conflict is left",
  resolvedHint: "Review the merged files, then land.",
  review: "Review",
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
  hookFailedHint: "Nothing was landed. The hook ran in a clean checkout, and this is what it said.",
  fix: "Ask the agent to fix it",
  fixPrompt: (output: string) =>
    `A git hook refused to commit this work. Fix what it reports, and leave the hook as it is. Its output:\n\n${output}`,
  untrusted: "The project's check is not trusted",
  untrustedHint:
    "Nothing was landed. This command comes from the repository, and would run with your rights before the work lands.",
  trustAndLand: "Trust and land",
  checkFailed: "The check failed",
  checkFailedHint: (base: string) =>
    `Nothing was landed. It ran in a clean checkout of this work merged with ${base}. The task's files are as they were.`,
  setupFailed: "The setup failed",
  checkStopped: "The check was stopped",
  nothingLanded: "Nothing was landed.",
  pushed: (branch: string, remote: string) => `Pushed ${branch} to ${remote}`,
  pullRequestOpened: (number: number) =>
    `Its pull request is number ${number}. The inbox follows it and its checks.`,
  noPullRequest: (hasPage: boolean): string =>
    hasPage
      ? "Open the pull request on the forge's own page. With a token in Settings > Forges, Signalbox opens and follows it for you."
      : "That remote is a folder, so there is no pull request to open.",
  pushButton: "Push",
  pushTitle: "Push this task",
  describe: "Open a pull request",
  requestTitle: "Title",
  description: "Description",
  descriptionHint: "Markdown. It is posted in your name.",
  undescribed: "The model could not draft one.",
  asDraft: "Open it as a draft",
  back: "Back",
  pushAndOpen: "Push and open",
  showRequest: "Show the pull request",
  broughtIn: (files: number) =>
    `Commits that others had pushed were brought in first, and changed ${counted(files, "file")}.`,
  stack: "Start a task on top of this one",
  unstack: "Take it off its stack",
  incoming: {
    remote: "Others have pushed to this task's branch, and their commits conflict with its files.",
    parent: "The task below this one has changed, and conflicts with its files.",
  },
  bringIn: "Merge and resolve",
  openPullRequest: "Open in the browser",

  collisions: "Conflicts",
  conflictCount: (files: number) => counted(files, "conflict"),
  moreFiles: (files: number) => `And ${counted(files, "more file")}`,
  predictedWithTask: "Both change the same lines. Whichever lands second will have to be merged.",
  predictedWithBase: "The base has changed the same files since this task began.",
  stillUnresolved: "The base is merged in, and these files are still to be resolved.",
  goToRival: "Go to the other",
  update: (base: string) => `Update from ${base}`,
  updateCommand: "Update from base",
  updated: (base: string, files: number) => `Updated ${counted(files, "file")} from ${base}.`,
  upToDate: (base: string) => `This task has all of ${base} already.`,
  retargetTitle: "Choose the branch to update from",
  retargetHint: "It becomes this task's base, so the task also lands there.",
  notUpdated: "Not updated: the base would overwrite these ignored files.",

  undo: "Undo landing",
  undoCommand: "Undo the latest landing",
  undone: "The landing is undone.",
  undoneHint: (revert?: string) =>
    `${revert ? `Commit ${revert} reverts it.` : "Its commit is off the base."} The work is back in the task.`,
  nothingToUndo: "The base holds no landing of this task.",
  notUndone: "The landing was not undone, and nothing changed.",
  notUndoneWhy: {
    conflicts: "Later commits, or the task's newer work, conflict with the base in:",
    localEdits: "Your uncommitted edits are in the way in:",
  },
  specsDrifted: (specs: number) =>
    specs === 1 ? "A spec has drifted" : `${specs} specs have drifted`,
  specsDriftedHint: "This project requires fresh specs, so nothing was landed.",
  specsBroken: "This breaks a rule or a spec",
  pushedDrift: "A landing would hold this against the specs:",
  unpublished: (base: string) => `This would publish your ${base} too`,
  unpublishedHint:
    "Nothing was pushed. The task stands on these commits, which no remote has and Review did not show.",
  pushWithBase: "Push them too",
  confirmAndLand: "Still true: land",
  updateSpec: "Update the spec",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
