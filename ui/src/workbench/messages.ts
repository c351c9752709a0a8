import { translated } from "../language/catalogue";

const english = {
  search: "Search",
  detached: "no branch",
  toggleRail: "Show or hide the inbox",
  toggleSide: "Show or hide the side panel",
  closeTab: "Close the file",
  regions: { centre: "Open tabs", side: "Side panel", bottom: "Bottom panel" },
  resize: {
    rail: "Resize the inbox",
    side: "Resize the side panel",
    bottom: "Resize the bottom panel",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
