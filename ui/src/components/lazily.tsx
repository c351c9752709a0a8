import { type ComponentType, lazy, Suspense } from "react";

/** A component whose code stays out of the start-up bundle. It is blank until that has loaded. */
export function lazily<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const Loaded: ComponentType<Props> = lazy(async () => ({ default: await load() }));
  return (props: Props) => (
    <Suspense>
      <Loaded {...props} />
    </Suspense>
  );
}
