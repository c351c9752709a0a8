import { ArrowUpFromLine, RefreshCw } from "lucide-react";
import { reportFailure } from "../../../base/feedback/toasts";
import type { Contribution } from "../../../extension/slots";
import type { Place } from "../../../model/place";
import { useAllSignals } from "../../../model/signals";
import { text } from "./messages";
import { Obstacle } from "./Obstacle";
import { SyncRow } from "./SyncRow";
import { sync } from "./sync";

const syncing =
  (push: boolean) =>
  ({ project }: Place) =>
    project &&
    Boolean(useAllSignals.getState()[project.id]?.remote) &&
    (() => sync({ project: project.id, push }).catch(reportFailure));

export default {
  folderRows: [{ id: "sync", order: 10, View: SyncRow }],
  overlays: [{ id: "sync", order: 74, View: Obstacle }],
  commands: [
    { id: "remote.sync", title: text.syncCommand, icon: RefreshCw, at: syncing(false) },
    { id: "remote.push", title: text.pushCommand, icon: ArrowUpFromLine, at: syncing(true) },
  ],
} satisfies Contribution;
