import { useEffect } from "react";
import { tinykeys } from "tinykeys";
import type { Command } from "../app/parts";
import { useContributions } from "../app/useContributions";
import { reportFailure } from "../components/toasts";
import type { Place } from "../state/place";
import { useCommands } from "./bindings";
import { isTyping } from "./chords";

export async function perform(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (thrown) {
    reportFailure(thrown);
  }
}

const TEXT_FIELD = "input:not([type=checkbox]), textarea, [role=menu], [role=listbox]";

function hears({ keys = "", within }: Command, { target }: KeyboardEvent): boolean {
  const inside = (selector: string) =>
    target instanceof Element && target.closest(selector) !== null;
  return (!within || inside(within)) && !(isTyping(keys) && inside(TEXT_FIELD));
}

export function Shortcuts({ project, workspace }: Place) {
  const contributions = useContributions();
  const commands = useCommands();
  useEffect(() => {
    function run(command: Command, event: KeyboardEvent) {
      if (event.defaultPrevented || event.isComposing || !hears(command, event)) return;
      // A dialog is about the place where it was opened, which must not change under it.
      if (document.querySelector("[role=dialog]")) return;
      const action = command.at({ project, workspace }, contributions);
      if (!action) return;
      event.preventDefault();
      void perform(action);
    }
    // A pane's own commands listen first, so they win over the window's.
    const stops = commands
      .toSorted((a, b) => Number(!a.within) - Number(!b.within))
      .map((each) => each.keys && tinykeys(window, { [each.keys]: (event) => run(each, event) }));
    return () => {
      for (const stop of stops) if (stop) stop();
    };
  }, [commands, contributions, project, workspace]);
  return null;
}
