import { create } from "zustand";

// Kept outside the rows, which are unmounted when they scroll out of view.
const useChosen = create<Record<string, boolean | undefined>>(() => ({}));

export function useUnfolded(key: string, byDefault: boolean): [boolean, () => void] {
  const open = useChosen((chosen) => chosen[key]) ?? byDefault;
  return [open, () => useChosen.setState({ [key]: !open })];
}
