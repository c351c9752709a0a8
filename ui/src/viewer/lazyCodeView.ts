// CodeMirror is a chunk of its own. Suspense would hold its first showing back by 300 ms.
import { useEffect } from "react";
import { create } from "zustand";
import { reportFailure } from "../components/toasts";

const useLoaded = create<Partial<typeof import("./CodeView")>>(() => ({}));

const load = () =>
  import("./CodeView").then(({ CodeView }) => useLoaded.setState({ CodeView }), reportFailure);

export function useCodeView() {
  useEffect(() => void load(), []);
  return useLoaded().CodeView;
}

/** Loads it once the window has settled, so that the first file does not wait. */
export function PreloadCodeView() {
  useEffect(() => {
    const timer = setTimeout(load, 1000);
    return () => clearTimeout(timer);
  }, []);
  return null;
}
