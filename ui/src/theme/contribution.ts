import { Monitor, Moon, Palette, Sun } from "lucide-react";
import type { Contribution } from "../app/parts";
import { Appearance, ThemePainter, theme, themes } from "./Appearance";
import { text } from "./messages";

const icons = { system: Monitor, light: Sun, dark: Moon };

export default {
  settings: [
    { id: "appearance", order: 20, title: text.appearance, icon: Palette, View: Appearance },
  ],
  overlays: [{ id: "theme", order: 0, View: ThemePainter }],
  commands: themes.map((name) => ({
    id: `theme.${name}`,
    title: text.chooseTheme(text.themes[name]),
    icon: icons[name],
    at: () => () => theme.set(name),
  })),
} satisfies Contribution;
