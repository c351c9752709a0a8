import { translated } from "../language/catalogue";

const english = {
  welcome: "Welcome to Signalbox",
  pitch: "Agents write, you review.\nNothing reaches your main line until you land it.",
  steps: ["Open a folder", "Connect a model", "Describe a task"],
  openFolder: "Open a folder",
  openAnother: "Open a folder…",
  choose: "Choose a folder…",
  path: "Folder path",
  pathPlaceholder: "Or type the path of a git repository",
  open: "Open",
  recent: "Recent projects",
  init: "Run git init",
  initHint:
    "Signalbox keeps tasks apart with git. It can make this folder a repository; your files stay as they are.",
  firstCommit: "Make the first commit",
  firstCommitHint:
    "A task branches from a commit. Signalbox can commit this folder's files now, except those that git ignores.",
  switchFrom: (name: string) => `Project: ${name}`,
  current: "Current",
  waiting: (count: number) => `${count} waiting`,
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
