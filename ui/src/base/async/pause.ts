/** Waits for typing to pause. It rejects if `signal` says that a newer keystroke has come. */
export async function pause(millis: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, millis));
  signal.throwIfAborted();
}

/** Waits until the next frame is drawn, so that heavy work does not hold it up. */
export const painted = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
