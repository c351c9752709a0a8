import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { Workspace } from "../../../host/generated";
import { text } from "./messages";

/** Takes a task's latest landing back, and says how that went. */
export async function undoLanding({ id }: Workspace): Promise<void> {
  const change = await call("landing.undo", { workspace: id });
  refresh(filesOf(id));
  const about = `landing:${id}`;
  switch (change.kind) {
    case "applied": {
      const detail = text.undoneHint(change.revert?.slice(0, 7));
      return toast({ about, message: text.undone, detail });
    }
    case "empty":
      return toast({ about, message: text.nothingToUndo });
    case "conflicts":
    case "localEdits": {
      const detail = `${text.notUndoneWhy[change.kind]} ${change.paths.join(", ")}`;
      return toast({ about, message: text.notUndone, detail, failed: true });
    }
  }
}
