import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  remote: "Remote",
  standing: (ahead: number, behind: number) =>
    [ahead > 0 && `${ahead} ahead`, behind > 0 && `${behind} behind`].filter(Boolean).join(", ") ||
    "In sync",
  unpublished: (upstream: string) => `No ${upstream} yet`,
  fetched: (when: string) => `Last fetched: ${when}`,
  neverFetched: "Not fetched yet",
  cannotFetch: "Cannot fetch",
  syncWith: (upstream: string) => `Sync with ${upstream}`,
  pushTo: (upstream: string) => `Push to ${upstream}`,
  syncCommand: "Sync the project folder with its remote",
  pushCommand: "Push the project folder's branch",
  synced: (branch: string, upstream: string, ahead: number) =>
    ahead > 0
      ? `${branch} has all of ${upstream}, and ${counted(ahead, "commit")} to push.`
      : `${branch} is in sync with ${upstream}.`,
  notSynced: (branch: string) => `${branch} is still behind`,
  diverged: (branch: string, upstream: string) =>
    `${branch} and ${upstream} each have commits that the other lacks. A merge commit joins them, if it passes the project's check.`,
  merge: "Merge",
  mergeAndPush: "Merge and push",
  conflicts: "Both sides changed these files. Nothing was merged or pushed.",
  checkFailed: "The two sides together fail the project's check. Nothing was merged or pushed.",
  inTask: "Merge in a new task",
  untrusted: "The merge needs the project's check, which is not trusted.",
  trust: "Review what runs",
  localEdits:
    "Your uncommitted edits to these files are in the way. Commit or move them, then try again.",
  refused: "The merge commit was refused. Nothing was merged or pushed.",
  tryAgain: "Try again",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
