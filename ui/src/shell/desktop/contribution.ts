import { FileSymlink, Maximize, Power, RefreshCw, X } from "lucide-react";
import { toast } from "../../base/feedback/toasts";
import { inWindow, isMac } from "../../base/platform/where";
import type { Command, Contribution } from "../../extension/slots";
import { call } from "../../host/client/calls";
import type { Project } from "../../host/generated";
import { act } from "../../host/tauri/native";
import { Launcher } from "./Launcher";
import { text } from "./messages";
import { checkNow, useUpdates } from "./updates";

async function makeShortcut({ id }: Project): Promise<void> {
  const { path } = await call("project.shortcut", { project: id });
  toast({ message: text.shortcutMade, detail: path });
}

const commands: Command[] = [
  {
    id: "project.shortcut",
    title: text.shortcut,
    icon: FileSymlink,
    at: ({ project }) => project && (() => makeShortcut(project)),
  },
  {
    id: "window.fullScreen",
    title: text.fullScreen,
    icon: Maximize,
    keys: isMac ? "Control+$mod+F" : "F11",
    at: () => () => act({ kind: "fullScreen" }),
  },
  {
    id: "window.close",
    title: text.close,
    icon: X,
    keys: "$mod+Shift+W",
    at: () => () => act({ kind: "close" }),
  },
  {
    id: "app.quit",
    title: text.launcher.quit,
    icon: Power,
    keys: "$mod+Q",
    at: () => () => act({ kind: "quit" }),
  },
  {
    id: "app.update",
    title: text.checkForUpdate,
    icon: RefreshCw,
    at: () => useUpdates.getState() && checkNow,
  },
];

export default (inWindow
  ? { commands, overlays: [{ id: "launcher", order: 0, View: Launcher }] }
  : {}) satisfies Contribution;
