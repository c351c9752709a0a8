// What the palette, the keys and the menu do to the terminal shown.
import { ArrowRight, Copy, Eraser, MessageSquare, Search, Text, TextSelect, X } from "lucide-react";
import { isMac } from "../../base/platform/where";
import type { Command } from "../../extension/slots";
import type { TerminalId, WorkspaceId } from "../../host/generated";
import {
  activeIn,
  groupOf,
  inCentre,
  showPane,
  toggleRegion,
  unfolded,
  visits,
} from "../../model/layout";
import { give } from "./input";
import { text } from "./messages";
import { copySelection } from "./TerminalView";
import { closeTerminal, PANE, sendSelection, showNext, showTerminals, useTool } from "./tabs";

interface Action extends Omit<Command, "at"> {
  inMenu?: boolean;
  run(workspace: WorkspaceId, terminal: TerminalId): unknown;
}

/** A terminal shortcut. Ctrl with a letter is the program's, so except on a Mac it takes Shift. */
const chord = (letter: string) => (isMac ? `$mod+${letter}` : `$mod+Shift+${letter}`);

const withTool =
  (tool: "find" | "plain"): Action["run"] =>
  (workspace, terminal) => {
    useTool.setState({ terminal, tool });
    showTerminals(workspace);
    document.querySelector<HTMLInputElement>("[data-terminal] search input")?.select();
  };

const giving =
  (kind: "clear" | "selectAll"): Action["run"] =>
  (workspace, terminal) => {
    give(terminal, { kind });
    showTerminals(workspace);
  };

export const ACTIONS: Action[] = [
  {
    id: "terminal.find",
    title: text.find,
    icon: Search,
    keys: chord("F"),
    inMenu: true,
    run: withTool("find"),
  },
  {
    id: "terminal.selectAll",
    title: text.selectAll,
    icon: TextSelect,
    keys: chord("A"),
    inMenu: true,
    run: giving("selectAll"),
  },
  {
    id: "terminal.clear",
    title: text.clear,
    icon: Eraser,
    keys: "$mod+Shift+K",
    inMenu: true,
    run: giving("clear"),
  },
  {
    id: "terminal.plain",
    title: text.plain,
    icon: Text,
    keys: "$mod+Shift+R",
    inMenu: true,
    run: withTool("plain"),
  },
  {
    id: "terminal.copy",
    title: text.copySelection,
    icon: Copy,
    keys: chord("C"),
    run: copySelection,
  },
  {
    id: "terminal.send",
    title: text.sendSelection,
    icon: MessageSquare,
    keys: "$mod+Shift+S",
    run: sendSelection,
  },
  { id: "terminal.next", title: text.next, icon: ArrowRight, keys: "$mod+Shift+N", run: showNext },
  {
    id: "terminal.close",
    title: text.close,
    icon: X,
    keys: chord("W"),
    run: (_, terminal) => closeTerminal(terminal),
  },
];

/** Shows or hides the terminals. From elsewhere, the key moves the focus there instead. */
export function toggleTerminals(workspace: WorkspaceId, hide = isVisible(workspace)): void {
  if (!hide) {
    showTerminals(workspace);
    return;
  }
  const all = visits.get(workspace);
  if ((groupOf(all, PANE) ?? "bottom") === "bottom") toggleRegion("bottom", workspace);
  const before = all.find(({ tab, group }) => tab !== PANE && inCentre(group));
  showPane(workspace, "centre", before?.tab ?? "chat");
}

function isVisible(workspace: WorkspaceId): boolean {
  const all = visits.get(workspace);
  const group = groupOf(all, PANE);
  const open = group !== "bottom" || unfolded.bottom.get(workspace);
  return group !== undefined && open && activeIn(all, group) === PANE;
}
