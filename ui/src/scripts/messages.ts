import { counted, translated } from "../language/catalogue";

const english = {
  scripts: "Scripts",
  names: { setup: "Setup", check: "Check", run: "Run" },
  unset: "None",
  notTrusted: "Not trusted",
  none: { setup: "No setup command", check: "No check command", run: "No run command" },
  hints: {
    setup: "Runs in each new workspace before the agent starts. Install dependencies here.",
    check: "The project's tests. Work lands only if they pass on it, merged with its base.",
    run: "Starts the app. Each workspace has ten ports of its own, from $SIGNALBOX_PORT.",
    include: "Patterns of ignored files to copy from the project folder, one a line.",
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
    `\`${command}\` fails. Mend the cause, and do not weaken the tests. Its output ends:\n\n${output.slice(-8000).trim()}`,

  project: "Project",
  noProject: "Open a project first.",
  about: (project: string) =>
    `How workspaces of ${project} are set up, checked and run. This is saved in the project folder, in .signalbox/project.toml and .worktreeinclude; commit those to share it.`,
  labels: {
    setup: "Setup command",
    check: "Check command",
    run: "Run command",
    include: "Files to copy into a new workspace",
  },
  suggestedBy: (source: string) => `Suggested by ${source}`,
  afterTurn: "After a turn that changes files",
  afterTurnHint: "Your own choice; it is not saved in the repository.",
  doNothing: "Do nothing",
  mend: (rounds: number) =>
    rounds === 0 ? "Run the check" : `Check, and mend for up to ${counted(rounds, "round")}`,
  drift: "When a spec has drifted",
  driftWarns: "Warn, and land",
  driftStops: "Do not land",
  save: "Save and trust",
  saved: "The project's settings are saved.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
