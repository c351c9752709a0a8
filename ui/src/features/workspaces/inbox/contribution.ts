import { ArrowDown, ArrowUp } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { useOverview, workspacesIn } from "../../../model/overview";
import { goToWorkspace, type Place } from "../../../model/place";
import { useAllSignals } from "../../../model/signals";
import { listed, oneProject, tasksIn, useFilter } from "./listing";
import { text } from "./messages";

const step =
  (by: 1 | -1) =>
  ({ project, workspace }: Place) =>
    project &&
    (() => {
      const overview = useOverview.getState();
      const tasks = tasksIn(overview, oneProject.get() ? project.id : undefined);
      const { current } = listed(
        tasks,
        useAllSignals.getState(),
        useFilter.getState().trim(),
        Date.now(),
      );
      const all = [
        ...current.flatMap(({ lead, below, isGroup }) => (isGroup ? below : [lead, ...below])),
        ...workspacesIn(overview, project.id).filter((each) => each.workspace.kind === "default"),
      ];
      const here = all.findIndex((each) => each.workspace.id === workspace?.id);
      const next = all.at(here < 0 && by < 0 ? -1 : (here + by) % all.length);
      if (next) goToWorkspace(next.workspace);
    });

export default {
  commands: [
    { id: "task.next", title: text.next, icon: ArrowDown, keys: "$mod+]", at: step(1) },
    { id: "task.previous", title: text.previous, icon: ArrowUp, keys: "$mod+[", at: step(-1) },
  ],
} satisfies Contribution;
