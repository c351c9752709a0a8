import { useEffect } from "react";
import { tinykeys } from "tinykeys";
import { useContributions } from "../app/useContributions";
import { reportFailure } from "../components/toasts";
import type { Place } from "../state/place";

export async function perform(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (thrown) {
    reportFailure(thrown);
  }
}

/** Looks up a command's shortcut by its id. */
export function useKeys(): (command: string) => string | undefined {
  const { commands } = useContributions();
  return (id) => commands.find((command) => command.id === id)?.keys;
}

export function Shortcuts({ project, workspace }: Place) {
  const { commands } = useContributions();
  useEffect(() => {
    const bindings: Record<string, (event: KeyboardEvent) => void> = {};
    for (const command of commands) {
      if (!command.keys) continue;
      bindings[command.keys] = (event) => {
        // A dialog is about the place where it was opened, which must not change under it.
        if (event.defaultPrevented || document.querySelector("[role=dialog]")) return;
        const target = event.target instanceof Element ? event.target : null;
        if (command.within && (!target?.closest(command.within) || target.matches("textarea")))
          return;
        const action = command.at({ project, workspace });
        if (!action) return;
        event.preventDefault();
        void perform(action);
      };
    }
    return tinykeys(window, bindings);
  }, [commands, project, workspace]);
  return null;
}
