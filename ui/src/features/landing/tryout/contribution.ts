import { FolderInput, FolderOutput } from "lucide-react";
import { reportFailure } from "../../../base/feedback/toasts";
import type { Contribution } from "../../../extension/slots";
import { useAllSignals } from "../../../model/signals";
import { text } from "./messages";
import { askToTry, endTryout, TryItem, TryoutBanner, TryoutDialog } from "./Tryout";

export default {
  workspaceActions: [{ id: "tryout", order: 10, View: TryItem }],
  banners: [{ id: "tryout", order: 10, View: TryoutBanner }],
  overlays: [{ id: "tryout", order: 75, View: TryoutDialog }],
  commands: [
    {
      id: "tryout.start",
      title: text.command,
      icon: FolderInput,
      at: ({ workspace }) =>
        workspace?.state === "present" &&
        workspace.kind !== "default" &&
        (() => askToTry(workspace)),
    },
    {
      id: "tryout.end",
      title: text.endCommand,
      icon: FolderOutput,
      at: ({ project }) =>
        project &&
        Boolean(useAllSignals.getState()[project.id]?.tryout) &&
        (() => endTryout(project.id).catch(reportFailure)),
    },
  ],
} satisfies Contribution;
