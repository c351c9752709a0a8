// CodeMirror is a chunk of its own. Suspense would hold its first showing back by 300 ms.
import { useEffect } from "react";
import { create } from "zustand";
import { reportFailure } from "../components/toasts";
import { painted } from "../protocol/pause";

const useLoaded = create<Partial<typeof import("./CodeView")>>(() => ({}));

const load = () =>
  import("./CodeView").then((chunk) => useLoaded.setState({ ...chunk }), reportFailure);

export function useCodeView() {
  useEffect(() => void load(), []);
  return useLoaded().CodeView;
}

const SETTLED_MS = 2000;
let prepared = false;

/** So that the first file does not wait for the editor. */
export function prepareCodeView(): void {
  if (prepared) return;
  prepared = true;
  painted()
    .then(load)
    .then(() => useLoaded.getState().rehearse?.());
}

export function PreloadCodeView() {
  useEffect(() => {
    const timer = setTimeout(prepareCodeView, SETTLED_MS);
    return () => clearTimeout(timer);
  }, []);
  return null;
}
