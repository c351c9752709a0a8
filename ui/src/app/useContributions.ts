import { createContext, use } from "react";
import type { Contribution } from "./parts";

// A context and not an import: the palette and the settings are contributions themselves.
export const Contributions = createContext<Required<Contribution> | null>(null);

export function useContributions(): Required<Contribution> {
  const contributions = use(Contributions);
  if (!contributions) throw new Error("Contributions are read outside the window.");
  return contributions;
}
