import { FolderCog, ListChecks, Play, SquareTerminal, Wrench } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import type { Place } from "../../../model/place";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";
import { CheckButton, RunButton } from "./ScriptButtons";
import { ScriptsPane } from "./ScriptsPane";
import { SCRIPTS, startScript } from "./scripts";

const ICONS = { setup: Wrench, check: ListChecks, run: Play };

const ProjectSettings = lazily(async () => (await import("./ProjectSettings")).ProjectSettings);

export default {
  panes: [
    {
      id: "scripts",
      region: "bottom",
      order: 60,
      title: text.scripts,
      icon: SquareTerminal,
      View: ScriptsPane,
    },
  ],
  topBar: [
    { id: "check", order: 60, View: CheckButton },
    { id: "run", order: 70, View: RunButton },
  ],
  settings: [
    { id: "project", order: 25, title: text.project, icon: FolderCog, View: ProjectSettings },
  ],
  commands: [
    ...SCRIPTS.map((script) => ({
      id: `script.${script}`,
      title: text.commands[script],
      icon: ICONS[script],
      keys: script === "check" ? "$mod+Shift+K" : undefined,
      at: ({ workspace }: Place) =>
        workspace?.state === "present" && (() => startScript(workspace.id, script)),
    })),
    {
      id: "project.settings",
      title: text.openSettings,
      icon: FolderCog,
      at: ({ project }) => project && (() => openSettings("project")),
    },
  ],
} satisfies Contribution;
