import { counted, translated } from "../../../base/i18n/catalogue";

const listed = (paths: string[]) => paths.map((path) => `- ${path}`).join("\n");

const english = {
  scripts: "Scripts",
  names: { setup: "Setup", check: "Check", run: "Run" },
  unset: "None",
  notTrusted: "Not trusted",
  none: { setup: "No setup command", check: "No check command", run: "No run command" },
  hints: {
    setup:
      "Install dependencies here. It runs in each new workspace, and in the clean checkout where checks run.",
    check:
      "The project's tests. Work lands only if they pass in a clean checkout of it, merged with its base.",
    run: "Starts the app. Each workspace has ten ports of its own, from $SIGNALBOX_PORT.",
    include: "Patterns of ignored files to copy from the project folder, one a line.",
    cache:
      "Build caches, one folder a line. Folders with a CACHEDIR.TAG stay anyway; whatever else a check writes is removed.",
  },
  commands: { setup: "Run the setup", check: "Run the check", run: "Run the app" },
  stop: { setup: "Stop setup", check: "Stop check", run: "Stop app" },
  stopRun: "Stop the app",
  showOutput: "Show it in Scripts",
  openSettings: "Project settings",
  start: "Run",
  again: "Run again",
  trustAndStart: "Trust and run",
  untrusted:
    "This command comes from the repository, and would run with your rights. Read it first.",
  stale: "The files or the command have changed since this check ran.",
  output: "Output",
  noOutput: "It has printed nothing.",
  copy: "Copy output",
  port: (port: number) => `localhost:${port}`,
  fix: "Ask the agent to fix it",
  fixPrompt: ({ command, output }: { command: string; output: string }) =>
    `\`${command}\` fails. Fix the cause, and do not weaken the tests. Its output ends:\n\n${output.slice(-8000).trim()}`,
  rewrotePrompt: (paths: string[]) =>
    `It changed these tracked files, and a check that does so has not passed:\n${listed(paths)}`,
  leftBehindPrompt: (paths: string[]) =>
    `It ran in a clean checkout, which lacks these ignored or skipped files of the workspace. They never land, so the work must not depend on them unless they are tracked:\n${listed(paths)}`,

  rewrote: "The check changed tracked files, so it did not pass.",
  apply: "Apply its changes",
  leftBehind: "The check seems to need files that never land.",
  leftBehindHint: "They are ignored or skipped, so a clean checkout does not have them.",
  noSetup: "A clean checkout has no dependencies, and there is no setup.",
  noSetupHint: "If this project needs any, give it one.",
  useSetup: "Save as setup and try again",
  alsoTrusts: "Saving trusts each of these commands.",
  setupUntrusted: "The setup is not trusted, so the clean checkout has no dependencies.",
  trustAndRetry: "Trust and try again",
  setupFailed: "It was the setup that failed in the clean checkout, so nothing else ran.",

  project: "Project",
  noProject: "Open a project first.",
  about: (project: string) =>
    `How workspaces of ${project} are set up, checked and run. This is saved in the project folder, in .signalbox/project.toml and .worktreeinclude; commit those to share it.`,
  labels: {
    setup: "Setup command",
    check: "Check command",
    run: "Run command",
    include: "Files to copy into a new workspace",
    cache: "Folders that stay between checks",
  },
  suggestedBy: (source: string) => `Suggested by ${source}`,
  afterTurn: "After a turn that changes files",
  afterTurnHint: "Your own choice; it is not saved in the repository.",
  doNothing: "Do nothing",
  fixRounds: (rounds: number) =>
    rounds === 0 ? "Run the check" : `Check, and fix for up to ${counted(rounds, "round")}`,
  drift: "When a spec has drifted",
  driftWarns: "Warn, and land",
  driftStops: "Do not land",
  save: "Save and trust",
  saved: "The project's settings are saved.",
  changedOnDisk: "What you edited has also changed on disk, where it now reads:",
  keepMine: "Keep my edits",
  takeStored: "Use what is on disk",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
