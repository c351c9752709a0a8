import {
  AArrowDown,
  AArrowUp,
  ALargeSmall,
  Languages,
  Monitor,
  Moon,
  Palette,
  Sun,
} from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { chooseLanguage, LANGUAGE_CHOICES } from "../../../model/language";
import { stepSizes } from "../../../model/textSize";
import { Appearance, languageName } from "./Appearance";
import { BUILT_IN, Look, theme } from "./look";
import { text } from "./messages";

const icons = { system: Monitor, light: Sun, dark: Moon };

export default {
  settings: [
    { id: "appearance", order: 20, title: text.appearance, icon: Palette, View: Appearance },
  ],
  overlays: [{ id: "theme", order: 0, View: Look }],
  commands: [
    ...BUILT_IN.map((name) => ({
      id: `theme.${name}`,
      title: text.chooseTheme(text.themes[name]),
      icon: icons[name],
      at: () => () => theme.set(name),
    })),
    ...LANGUAGE_CHOICES.map((choice) => ({
      id: `language.${choice}`,
      title: text.chooseLanguage(languageName(choice)),
      icon: Languages,
      at: () => () => chooseLanguage(choice),
    })),
    {
      id: "size.larger",
      title: text.larger,
      icon: AArrowUp,
      keys: "$mod+=",
      at: () => () => stepSizes(1),
    },
    {
      id: "size.smaller",
      title: text.smaller,
      icon: AArrowDown,
      keys: "$mod+-",
      at: () => () => stepSizes(-1),
    },
    {
      id: "size.reset",
      title: text.usual,
      icon: ALargeSmall,
      keys: "$mod+0",
      at: () => () => stepSizes("reset"),
    },
  ],
} satisfies Contribution;
