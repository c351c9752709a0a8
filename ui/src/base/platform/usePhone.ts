import { useSyncExternalStore } from "react";
import { inWindow } from "./where";

const small = inWindow
  ? undefined
  : globalThis.matchMedia?.("(max-width: 760px), (max-height: 500px) and (pointer: coarse)");

function onChange(listener: () => void) {
  small?.addEventListener("change", listener);
  return () => small?.removeEventListener("change", listener);
}

/** Whether the screen has room for only one pane. */
export const usePhone = () => useSyncExternalStore(onChange, () => small?.matches ?? false);
