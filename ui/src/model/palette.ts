import { create } from "zustand";

/** What is typed in the palette, or null while it is closed. */
export const useTyped = create<string | null>(() => null);

/** A source's prefix, as the first letter, narrows the palette to that source. */
export const openPalette = (typed = "") => useTyped.setState(typed, true);
export const closePalette = () => useTyped.setState(null, true);
