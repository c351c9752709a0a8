// Which section of the settings is open.

import { create } from "zustand";

/** The open section's id, or null while the dialog is closed. */
export const useSection = create<string | null>(() => null);

/** Opens the section with this id, or the first. */
export const openSettings = (section = "") => useSection.setState(section, true);

export const isShowingSettings = (section: string) => useSection.getState() === section;
