import { Plus, SquareTerminal } from "lucide-react";
import type { Command, Contribution } from "../../extension/slots";
import { ACTIONS, toggleTerminals } from "./actions";
import { text } from "./messages";
import { CloseBusy, TerminalPane } from "./TerminalPane";
import { TerminalBadge, TerminalButton, TerminalStrip } from "./TerminalStrip";
import { openTerminal, PANE, shownIn } from "./tabs";

const within = "[data-terminal]";

export default {
  panes: [
    {
      id: PANE,
      region: "bottom",
      order: 10,
      title: text.terminal,
      icon: SquareTerminal,
      Badge: TerminalBadge,
      Actions: TerminalStrip,
      View: TerminalPane,
    },
  ],
  topBar: [{ id: "terminal", order: 1, View: TerminalButton }],
  overlays: [{ id: "terminal.close", order: 50, View: CloseBusy }],
  commands: [
    {
      id: "terminal.toggle",
      title: text.toggle,
      icon: SquareTerminal,
      keys: "Control+Backquote",
      at: ({ workspace }) =>
        workspace?.state === "present" &&
        (() => toggleTerminals(workspace.id, Boolean(document.activeElement?.closest(within)))),
    },
    {
      id: "terminal.open",
      title: text.open,
      icon: Plus,
      keys: "Control+Shift+Backquote",
      at: ({ workspace }) => workspace?.state === "present" && (() => openTerminal(workspace.id)),
    },
    ...ACTIONS.map(
      ({ id, title, icon, keys, run }): Command => ({
        id,
        title,
        icon,
        keys,
        within,
        at({ workspace }) {
          const shown = workspace && shownIn(workspace.id);
          return shown && (() => run(workspace.id, shown.id));
        },
      }),
    ),
  ],
} satisfies Contribution;
