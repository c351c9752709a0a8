import { translated } from "../../base/i18n/catalogue";

const english = {
  search: "Search",
  detached: "no branch",
  toggleInbox: "Show or hide the inbox",
  toggleSide: "Show or hide the side panel",
  toggleBottom: "Show or hide the bottom panel",
  hideBottom: "Hide the bottom panel",
  split: "Split or join the centre",
  moveAcross: "Move the tab to the other half",
  moveTo: { centre: "Move to the left", second: "Move to the right", bottom: "Move to the bottom" },
  nextTab: "Next tab",
  previousTab: "Previous tab",
  nextRegion: "Focus the next region",
  previousRegion: "Focus the previous region",
  closeTab: "Close the tab",
  closeOthers: "Close the other tabs",
  closeAll: "Close every tab",
  reopen: "Reopen the closed tab",
  reset: "Reset the layout",
  empty: "No tabs here",
  emptyHint: "They have all moved to the bottom panel.",
  regions: {
    centre: "Open tabs",
    second: "Tabs at the right",
    side: "Side panel",
    bottom: "Bottom panel",
  },
  resize: {
    inbox: "Resize the inbox",
    second: "Resize the two halves",
    side: "Resize the side panel",
    bottom: "Resize the bottom panel",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
