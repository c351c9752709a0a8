import { useEffect } from "react";
import { tinykeys } from "tinykeys";
import { perform } from "../../base/feedback/toasts";
import { isTyping } from "../../base/keys/chords";
import { useCommands } from "../../extension/keyBindings";
import type { Command } from "../../extension/slots";
import type { Place } from "../../model/place";

const TEXT_FIELD = "input:not([type=checkbox]), textarea, [role=menu], [role=listbox]";

function hears({ keys = "", within }: Command, { target }: KeyboardEvent): boolean {
  const inside = (selector: string) =>
    target instanceof Element && target.closest(selector) !== null;
  return (!within || inside(within)) && !(isTyping(keys) && inside(TEXT_FIELD));
}

export function Shortcuts({ project, workspace }: Place) {
  const commands = useCommands();
  useEffect(() => {
    function run(command: Command, event: KeyboardEvent) {
      if (event.defaultPrevented || event.isComposing || !hears(command, event)) return;
      // A dialog is about the place where it was opened, which must not change under it.
      if (document.querySelector("[role=dialog]")) return;
      const action = command.at({ project, workspace });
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
  }, [commands, project, workspace]);
  return null;
}
