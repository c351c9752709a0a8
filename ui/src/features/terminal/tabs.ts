// A workspace's terminals, and what the person does to them.

import { useEffect, useState } from "react";
import * as z from "zod/mini";
import { create } from "zustand";
import type { Failure } from "../../base/feedback/failure";
import { call, subscriptions } from "../../host/client/calls";
import type { TerminalId, TerminalTab, WorkspaceId } from "../../host/generated";
import { addToComposer } from "../../model/chats";
import { showPane } from "../../model/layout";
import { remembered } from "../../model/remembered";
import { text } from "./messages";

export const PANE = "terminal";

const useAll = create<Record<WorkspaceId, TerminalTab[] | undefined>>(() => ({}));
const chosen = remembered("terminal", z.string(), "");

/** How many of each terminal's bells the person has noticed. */
export const useHeard = create<Record<TerminalId, number | undefined>>(() => ({}));

/** What is open over a terminal. */
export const useTool = create<{ terminal?: TerminalId; tool?: "find" | "plain" }>(() => ({}));

/** A terminal that is busy, and waits for the person's word. */
export const useClosing = create<{ terminal: TerminalId; programs: string[] } | null>(() => null);

const shownOf = (tabs: TerminalTab[] | undefined, id: string) =>
  tabs?.find((tab) => tab.id === id) ?? tabs?.at(-1);

export const shownIn = (workspace: WorkspaceId) =>
  shownOf(useAll.getState()[workspace], chosen.get(workspace));

export function useTabs(workspace: WorkspaceId) {
  const [failure, fail] = useState<Failure>();
  useEffect(() => {
    function keep(tabs: TerminalTab[]) {
      // Bells from before the window first looked are not news, and a new shell counts afresh.
      const heard = useHeard.getState();
      for (const { id, bells } of tabs)
        useHeard.setState({ [id]: Math.min(heard[id] ?? bells, bells) });
      useAll.setState({ [workspace]: tabs });
    }
    return subscriptions.follow(
      { kind: "terminals", workspace },
      {
        start: (state) => state.kind === "terminals" && keep(state.tabs),
        apply: (event) =>
          event.kind === "terminals" && event.workspace === workspace && keep(event.tabs),
        fail,
      },
    );
  }, [workspace]);
  const tabs = useAll((all) => all[workspace]);
  return { tabs, shown: shownOf(tabs, chosen.useValue(workspace)), failure };
}

export const showTerminals = (workspace: WorkspaceId) => showPane(workspace, "bottom", PANE);

export function showTerminal(workspace: WorkspaceId, terminal: TerminalId): void {
  chosen.set(terminal, workspace);
  showTerminals(workspace);
}

export function showNext(workspace: WorkspaceId): void {
  const tabs = useAll.getState()[workspace] ?? [];
  const next = tabs[(tabs.findIndex(({ id }) => id === shownIn(workspace)?.id) + 1) % tabs.length];
  if (next) showTerminal(workspace, next.id);
}

export async function openTerminal(workspace: WorkspaceId): Promise<void> {
  showTerminal(workspace, (await call("terminal.open", { workspace })).terminal);
}

export async function closeTerminal(terminal: TerminalId, force = false): Promise<void> {
  const closing = await call("terminal.close", { terminal, force });
  if (closing.kind === "busy") useClosing.setState({ terminal, programs: closing.programs }, true);
}

/** Puts the selection into the composer, where the person says what they want of it. */
export async function sendSelection(workspace: WorkspaceId, terminal: TerminalId): Promise<void> {
  const selected = (await call("terminal.selection", { terminal })).text.trimEnd();
  if (!selected) return;
  let fence = "```";
  while (selected.includes(fence)) fence += "`";
  addToComposer(workspace, [text.quoteIntro, `${fence}text`, selected, fence, ""].join("\n"));
}
