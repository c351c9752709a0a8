import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  files: "Files",
  commands: "Commands",
  noFile: "No file matches.",
  noCommand: "No command matches.",
  origins: { project: "Project", user: "Yours", bundled: "Built in" },
  pasted: "The pasted image",
  attach: "Attach images",
  image: (place: number) => `Image ${place}`,
  removeImage: (place: number) => `Remove image ${place}`,
  notAnImage: (name: string) => `${name} is not a PNG, JPEG, GIF or WebP image.`,
  mentionInstead: "To point the agent to a file of the project, type @.",
  tooLarge: (name: string) => `${name} is over 5 MiB.`,
  scaleDown: "Crop it, or scale it down.",
  tooMany: (limit: number) => `A message can hold ${limit} images.`,
  sendRestLater: "Send the rest in another message.",
  otherDrafts: "Drafts from other windows",
  otherDraft: "From another window",
  imageCount: (count: number) => counted(count, "image"),
  takeDraft: "Use here",
  discardDraft: "Discard this draft",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
