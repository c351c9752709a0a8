import { counted, translated } from "../language/catalogue";

const english = {
  land: "Land",
  command: "Land this task…",
  theBase: "HEAD",
  title: (base: string) => `Land this task on ${base}`,
  landOn: (base: string) => `Land on ${base}`,
  message: "Commit message",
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
    `Nothing was landed: ${base} has changed the same lines. The conflicts are in this task only. The agent can finish the merge, and you review the result.`,
  resolve: "Ask the agent to resolve",
  resolvePrompt: (base: string, paths: string[]) =>
    `Landing this task conflicts with ${base} in:\n${paths.map((path) => `- ${path}`).join("\n")}\n\nThe merge of ${base} into this workspace has been started. Finish it by editing these files so that both sides keep their intent. Leave no conflict markers, and run the tests. There is no need to commit.`,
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
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
