import { create } from "zustand";
import { describeFailure } from "./describeFailure";
import { failureOf } from "./failure";

export interface Toast {
  message: string;
  detail?: string | null;
  failed?: boolean;
  /** A later toast about the same thing takes its place. By default, the message. */
  about?: string;
  action?: { label: string; run(): void };
}

const MAX_TOASTS = 3;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

const subject = ({ about, message }: Toast) => about ?? message;

export function toast(next: Toast): void {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((each) => subject(each) !== subject(next)), next].slice(-MAX_TOASTS),
  }));
}

export function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each !== gone) }));
}

/** Shows a toast for a failure that has no place of its own on the screen. */
export function reportFailure(thrown: unknown): void {
  const { message, hint } = describeFailure(failureOf(thrown));
  toast({ message, detail: hint, failed: true });
}

/** Runs an action, and shows its failure in a toast. */
export async function perform(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (thrown) {
    reportFailure(thrown);
  }
}
