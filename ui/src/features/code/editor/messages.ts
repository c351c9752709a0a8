import { translated } from "../../../base/i18n/catalogue";

const english = {
  editor: "Editor",
  choose: "Choose an editor",
  opensIn: "Files open in",
  opensInHint: "The viewer is read-only. This is where “Open in your editor” takes you.",
  first: (name: string) => `The first that is found (${name})`,
  none: "No editor was found",
  own: "Your own command",
  command: "Command",
  commandHint: "{file}, {line} and {folder} are filled in. No shell runs it.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
