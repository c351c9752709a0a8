import { counted, translated } from "../../../base/i18n/catalogue";
import type { PullRequest } from "../../../host/generated";

const english = {
  scripts: {
    setup: {
      never: "Not set up",
      untrusted: "Setup not trusted",
      running: "Setting up",
      stopped: "Setup stopped",
      passed: "Set up",
      failed: "Setup failed",
    },
    check: {
      never: "Not checked",
      untrusted: "Check not trusted",
      running: "Checking",
      stopped: "Check stopped",
      passed: "Check passed",
      failed: "Check failed",
    },
    run: {
      never: "Not running",
      untrusted: "Run not trusted",
      running: "Running",
      stopped: "Run stopped",
      passed: "Run ended",
      failed: "Run failed",
    },
  },
  stale: "Check is stale",
  staleHint: (passed: boolean) =>
    `It ${passed ? "passed" : "failed"}, but the files or the command have changed since.`,
  steps: {
    queued: "Waiting to land",
    merging: "Merging the base",
    committing: "Committing",
    checking: "Checking the merge",
    pushing: "Pushing",
  },
  interrupted: "Landing was interrupted",
  interruptedHint: "Signalbox ended before the base moved. The work is all still here.",
  conflicts: (other: string) => `Conflicts with ${other}`,
  unresolved: (base: string) => `Unfinished merge of ${base}`,
  folder: "the project folder",
  files: (paths: string[]) =>
    `${paths[0]?.split("/").at(-1)}${paths.length > 1 ? ` and ${paths.length - 1} more` : ""}`,
  more: (count: number) => counted(count, "more conflict"),
  pullRequest: ({ forge, number, state }: PullRequest) =>
    `${forge === "gitlab" ? "!" : "#"}${number} ${state}`,
  decisions: { approved: "approved", changesRequested: "changes requested" },
  notUpdated: "may be out of date",
  incoming: { remote: "Pushed commits conflict", parent: "The task below conflicts" },
  stacked: (place: number, of: number, parent?: string) =>
    `${place} of ${of} in a stack${parent ? `, on ${parent}` : ""}`,
  pullRequestChecks: {
    pending: "checks running",
    passed: "checks passed",
    failed: "checks failed",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
