import { History, Redo2, Undo2 } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { showPane } from "../../../model/layout";
import type { Place } from "../../../model/place";
import { ConflictDialog } from "./ConflictDialog";
import { GoBack } from "./GoBack";
import { HistoryPane } from "./HistoryPane";
import { KeepDialog } from "./KeepDialog";
import { text } from "./messages";
import { UndoTurn } from "./StepButton";
import { type Direction, undoOrRedo } from "./steps";

const latest =
  (direction: Direction) =>
  ({ workspace }: Place) =>
    workspace?.state === "present" && (() => undoOrRedo(direction, workspace.id));

export default {
  messageActions: [{ id: "goBack", order: 10, View: GoBack }],
  receiptActions: [{ id: "undo", order: 10, View: UndoTurn }],
  panes: [
    {
      id: "history",
      region: "bottom",
      order: 60,
      title: text.history,
      icon: History,
      View: HistoryPane,
    },
  ],
  overlays: [
    { id: "undoConflict", order: 60, View: ConflictDialog },
    { id: "undoKeep", order: 61, View: KeepDialog },
  ],
  commands: [
    { id: "history.undo", title: text.undoLatest, icon: Undo2, at: latest("undo") },
    { id: "history.redo", title: text.redoLatest, icon: Redo2, at: latest("redo") },
    {
      id: "history.show",
      title: text.show,
      icon: History,
      at: ({ workspace }) => workspace && (() => showPane(workspace.id, "bottom", "history")),
    },
  ],
} satisfies Contribution;
