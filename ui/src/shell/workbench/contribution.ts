import {
  ArrowLeft,
  ArrowLeftRight,
  ArrowRight,
  Columns2,
  Focus,
  PanelBottom,
  PanelLeft,
  PanelRight,
  PanelsTopLeft,
  Undo2,
  X,
} from "lucide-react";
import { contributed } from "../../extension/registry";
import type { Command, Contribution, Pane } from "../../extension/slots";
import type { WorkspaceId } from "../../host/generated";
import {
  closeDocument,
  currentDocument,
  reopenDocument,
  resetLayout,
  tabOf,
  toggleRegion,
} from "../../model/layout";
import { closeDocuments, moveAcross, stepTab, toggleSplit } from "./arrangement";
import { text } from "./messages";
import { stepRegion } from "./regions";

const inWorkspace =
  (act: (workspace: WorkspaceId, panes: Pane[]) => void): Command["at"] =>
  ({ workspace }) =>
    workspace && (() => act(workspace.id, contributed("panes")));

export default {
  commands: [
    {
      id: "layout.split",
      title: text.split,
      icon: Columns2,
      keys: "$mod+\\",
      at: inWorkspace(toggleSplit),
    },
    {
      id: "layout.moveAcross",
      title: text.moveAcross,
      icon: ArrowLeftRight,
      keys: "$mod+Shift+Backslash",
      at: inWorkspace(moveAcross),
    },
    {
      id: "layout.rail",
      title: text.toggleInbox,
      icon: PanelLeft,
      keys: "$mod+B",
      at: ({ project }) => project && (() => toggleRegion("inbox")),
    },
    {
      id: "layout.side",
      title: text.toggleSide,
      icon: PanelRight,
      keys: "$mod+Shift+B",
      at: inWorkspace((workspace) => toggleRegion("side", workspace)),
    },
    {
      id: "layout.bottom",
      title: text.toggleBottom,
      icon: PanelBottom,
      keys: "$mod+J",
      at: inWorkspace((workspace) => toggleRegion("bottom", workspace)),
    },
    {
      id: "layout.nextTab",
      title: text.nextTab,
      icon: ArrowRight,
      keys: "$mod+PageDown",
      at: inWorkspace((workspace, panes) => stepTab(workspace, panes, 1)),
    },
    {
      id: "layout.previousTab",
      title: text.previousTab,
      icon: ArrowLeft,
      keys: "$mod+PageUp",
      at: inWorkspace((workspace, panes) => stepTab(workspace, panes, -1)),
    },
    {
      id: "layout.nextRegion",
      title: text.nextRegion,
      icon: Focus,
      keys: "F6",
      at: inWorkspace(() => stepRegion(1)),
    },
    {
      id: "layout.previousRegion",
      title: text.previousRegion,
      icon: Focus,
      keys: "Shift+F6",
      at: inWorkspace(() => stepRegion(-1)),
    },
    {
      id: "layout.closeTab",
      title: text.closeTab,
      icon: X,
      keys: "$mod+W",
      at({ workspace }) {
        const shown = workspace && currentDocument(workspace.id);
        return shown && (() => closeDocument(workspace.id, tabOf(shown)));
      },
    },
    {
      id: "layout.closeAll",
      title: text.closeAll,
      icon: X,
      at: inWorkspace((workspace) => closeDocuments(workspace)),
    },
    {
      id: "layout.reopen",
      title: text.reopen,
      icon: Undo2,
      keys: "$mod+Shift+T",
      at: inWorkspace(reopenDocument),
    },
    { id: "layout.reset", title: text.reset, icon: PanelsTopLeft, at: inWorkspace(resetLayout) },
  ],
} satisfies Contribution;
