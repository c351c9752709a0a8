import { translated } from "../../../base/i18n/catalogue";

const english = {
  appearance: "Appearance",
  theme: "Theme",
  themeHint: "System follows your desktop between light and dark.",
  themes: { system: "System", light: "Light", dark: "Dark" },
  chooseTheme: (name: string) => `Theme: ${name}`,
  unreadable: (name: string) => `${name} (cannot be read)`,
  language: "Language",
  languageHint: "The window loads again. Agents keep working.",
  chooseLanguage: (name: string) => `Language: ${name}`,
  font: { text: "Interface font", code: "Code font" },
  fontHint: "The name of any font that is installed.",
  size: { text: "Interface size", code: "Code size" },
  pixels: (count: number) => `${count} px`,
  larger: "Make text larger",
  smaller: "Make text smaller",
  usual: "Give text its usual size",
  own: "Your own themes",
  ownHint: "Each TOML file in this folder is a theme. Changes show when you return to the window.",
  made: "Edit this file in your editor. Changes show when you return to the window.",
  copyPath: "Copy the path",
  create: "New theme from these colours",
  reload: "Read them again",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
