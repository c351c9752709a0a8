import { ArrowDown, ArrowUp } from "lucide-react";
import type { Contribution } from "../app/parts";
import { useOverview, workspacesIn } from "../state/overview";
import { goToWorkspace, type Place } from "../state/place";
import { text } from "./messages";
import { inInboxOrder } from "./standing";

const step =
  (by: 1 | -1) =>
  ({ project, workspace }: Place) =>
    project &&
    (() => {
      const all = inInboxOrder(workspacesIn(useOverview.getState(), project.id));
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
