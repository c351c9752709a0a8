// Keeps the launcher's menus current, and serves its requests.
import { useEffect, useEffectEvent } from "react";
import { useShallow } from "zustand/shallow";
import { perform } from "../../base/feedback/toasts";
import { hostIsHere } from "../../base/platform/where";
import { useCommands } from "../../extension/keyBindings";
import { listen, type Request, setMenus } from "../../host/tauri/native";
import { recentProjects, useOverview } from "../../model/overview";
import type { Place } from "../../model/place";
import { menuBar } from "./menus";
import { text } from "./messages";
import { serve } from "./requests";
import { useUpdates, watchForUpdates } from "./updates";

/** The launcher's thread also delivers the page's answers and frames, and those go first. */
const AFTER_PAINT = 150;

function soon(work: () => Promise<unknown>): () => void {
  const timer = setTimeout(() => perform(work), AFTER_PAINT);
  return () => clearTimeout(timer);
}

export function Launcher(place: Place) {
  const onRequest = useEffectEvent((request: Request) => perform(() => serve(request, place)));
  useEffect(
    () =>
      soon(async () => {
        if ((await listen(text.launcher, onRequest)).updates) watchForUpdates();
      }),
    [],
  );

  const commands = useCommands();
  const recent = useOverview(useShallow((now) => (hostIsHere ? recentProjects(now) : [])));
  const [inProject, inWorkspace] = [Boolean(place.project), Boolean(place.workspace)];
  const updates = useUpdates();
  useEffect(
    () => soon(() => setMenus(menuBar({ commands, recent, inProject, inWorkspace, updates }))),
    [commands, recent, inProject, inWorkspace, updates],
  );
  return null;
}
