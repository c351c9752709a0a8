import { translated } from "../language/catalogue";

const english = {
  appearance: "Appearance",
  theme: "Theme",
  themeHint: "System follows your desktop between light and dark.",
  themes: { system: "System", light: "Light", dark: "Dark" },
  chooseTheme: (name: string) => `Theme: ${name}`,
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
