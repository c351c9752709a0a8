import { type ComponentType, type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { reportFailure } from "../feedback/toasts";

/**
 * A component whose code stays out of the start-up bundle. `meanwhile` shows until that has loaded.
 * Suspense would hold its first showing back by 300 ms.
 */
export function lazily<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  meanwhile: ReactNode = null,
) {
  const useLoaded = create<{ View?: ComponentType<Props> }>(() => ({}));
  const preload = () => load().then((View) => useLoaded.setState({ View }), reportFailure);
  // biome-ignore lint/correctness/noComponentHookFactories: each is declared once, by a module
  function Lazy(props: Props) {
    const View = useLoaded((loaded) => loaded.View);
    useEffect(() => void (View || preload()), [View]);
    return View ? <View {...props} /> : meanwhile;
  }
  return Object.assign(Lazy, { preload });
}
