/** Waits for typing to pause. It rejects if `signal` says that a newer keystroke has come. */
export async function pause(millis: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, millis));
  signal.throwIfAborted();
}
