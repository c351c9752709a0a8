import { ArrowDownToLine, GitMerge, Layers2, Undo2 } from "lucide-react";
import { reportFailure } from "../../../base/feedback/toasts";
import type { Contribution } from "../../../extension/slots";
import type { Workspace } from "../../../host/generated";
import { signalsOf } from "../../../model/signals";
import { stackOn } from "../../../model/stacks";
import { askToLand } from "./attempts";
import { Collisions } from "./Collisions";
import { CarriedNote } from "./Commits";
import { LandButton } from "./LandButton";
import { text } from "./messages";
import { RetargetDialog } from "./RetargetDialog";
import { IncomingBanner, StackItems } from "./Stack";
import { undoLanding } from "./undoLanding";
import { updateFromBase } from "./update";

const hasBase = (workspace?: Workspace): workspace is Workspace =>
  workspace?.state === "present" && workspace.kind !== "default" && !workspace.foreign;

export default {
  reviewNotes: [{ id: "carried", order: 10, View: CarriedNote }],
  banners: [{ id: "incoming", order: 30, View: IncomingBanner }],
  workspaceActions: [{ id: "stack", order: 20, View: StackItems }],
  topBar: [
    { id: "collisions", order: 40, View: Collisions },

    { id: "land", order: 90, View: LandButton },
  ],
  overlays: [{ id: "retarget", order: 71, View: RetargetDialog }],
  commands: [
    {
      id: "workspace.land",
      title: text.command,
      icon: GitMerge,
      keys: "$mod+Shift+L",
      at: ({ workspace }) => hasBase(workspace) && (() => askToLand(workspace.id)),
    },
    {
      id: "workspace.update",
      title: text.updateCommand,
      icon: ArrowDownToLine,
      at: ({ workspace }) =>
        hasBase(workspace) && (() => updateFromBase(workspace).catch(reportFailure)),
    },
    {
      id: "workspace.stack",
      title: text.stack,
      icon: Layers2,
      at: ({ workspace }) => hasBase(workspace) && (() => stackOn(workspace)),
    },
    {
      id: "landing.undo",
      title: text.undoCommand,
      icon: Undo2,
      at: ({ workspace }) =>
        hasBase(workspace) &&
        Boolean(signalsOf(workspace.id)?.lastLanding) &&
        (() => undoLanding(workspace).catch(reportFailure)),
    },
  ],
} satisfies Contribution;
