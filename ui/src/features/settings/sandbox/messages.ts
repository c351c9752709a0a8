import { translated } from "../../../base/i18n/catalogue";

const english = {
  sandbox: "Sandbox",
  openSettings: "Open the sandbox's settings",
  noProject: "Open a project to see its sandbox.",
  notSandboxed: "Not sandboxed",
  networkOff: "Network off",
  projectFolder: "the project folder",
  sandboxedIn: (place: string, mechanism: string) =>
    `Commands in ${place} are sandboxed with ${mechanism}.`,
  notSandboxedIn: (place: string) => `Commands in ${place} are not sandboxed.`,
  about: (project: string) =>
    `These settings are yours for ${project}, and hold from the next turn or script. Your terminal and the run script are never sandboxed.`,
  enabled: {
    label: "Use the sandbox",
    hint: "The agent's commands, setup and check write only the workspace or clean checkout that they run in, a private temp folder and package caches. Your credentials are hidden from them.",
    yes: "On",
    no: "Off",
  },
  network: {
    label: "Network",
    hint: "When it is off, packages cannot be installed, and you cannot open a server that the agent starts.",
    yes: "On",
    no: "Off",
  },
  unsandboxed: {
    label: "Where there is no sandbox",
    hint: "The agent's commands then run with all of your rights.",
    yes: "Ask",
    no: "Allow",
  },
  folders: "Writable folders",
  foldersHint: "Besides the workspace. Changes there are not reviewed, and cannot be undone.",
  folderExample: "~/datasets",
  add: "Add",
  added: "Added folders",
  choose: "Choose a folder",
  remove: (folder: string) => `Remove ${folder}`,
  readOnly: "Read-only",
  makeReadOnly: "Make this chat read-only",
  readOnlyHint: "From its next turn, the agent can look but not change files. Click to let it.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
