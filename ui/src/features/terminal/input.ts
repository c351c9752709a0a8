// The host answers calls concurrently, so a terminal's input goes one batch at a time.

import { failureOf } from "../../base/feedback/failure";
import { reportFailure } from "../../base/feedback/toasts";
import { call } from "../../host/client/calls";
import type { Modifiers, TerminalId, TerminalInput } from "../../host/generated";

const waiting = new Map<TerminalId, TerminalInput[]>();

export function give(terminal: TerminalId, input: TerminalInput): void {
  const queue = waiting.get(terminal);
  if (queue) queue.push(input);
  else void drain(terminal, [input]);
}

async function drain(terminal: TerminalId, queue: TerminalInput[]): Promise<void> {
  waiting.set(terminal, queue);
  while (queue.length > 0) {
    await call("terminal.input", { terminal, inputs: queue.splice(0) }).catch(unlessClosed);
  }
  waiting.delete(terminal);
}

/** What is still on its way when a terminal closes is no loss. */
export function unlessClosed(thrown: unknown): void {
  if (failureOf(thrown).code !== "notFound") reportFailure(thrown);
}

export const heldIn = (event: {
  shiftKey: boolean;
  altKey: boolean;
  ctrlKey: boolean;
}): Modifiers => ({
  shift: event.shiftKey,
  alt: event.altKey,
  ctrl: event.ctrlKey,
});
