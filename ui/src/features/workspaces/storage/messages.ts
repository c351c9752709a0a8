import { translated } from "../../../base/i18n/catalogue";

const english = {
  storage: "Storage",
  show: "Show disk use",
  total: (size: string) =>
    `Worktrees, archives, snapshots, checkouts and caches take ${size}. Your own folders are not counted.`,
  none: "Nothing is stored yet.",
  forgotten: "Forgotten",
  snapshots: "Snapshots",
  snapshotsHint: "For undo and for the diffs of past turns",
  caches: "Package caches",
  cachesHint: "Downloaded again when they are needed",
  checkouts: "Clean checkouts",
  checkoutsHint: "Where checks run. The next check makes one again",
  clear: "Clear",
  states: { present: "Worktree", missing: "Its folder is gone", archived: "Archive" },
  archive: "Archive",
  restore: "Restore",
  purge: "Delete…",
  prune: "Clear…",
  pruneTitle: (project: string) => `Clear the snapshots of ${project}?`,
  pruneHint:
    "Past turns can then no longer be undone, and whatever is undone or reverted now can no longer be redone. Present files, commits and archives stay.",
  pruneConfirm: "Clear snapshots",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
