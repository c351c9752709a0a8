import { useLayoutEffect } from "react";
import * as z from "zod/mini";
import { Field } from "../components/Field";
import { Select } from "../components/Select";
import { remembered } from "../state/remembered";
import { text } from "./messages";

export const themes = ["system", "light", "dark"] as const;
export const theme = remembered("theme", z.enum(themes), "system");

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function paint(chosen = theme.get()): void {
  const system = systemDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = chosen === "system" ? system : chosen;
}

paint();
systemDark.addEventListener("change", () => paint());

export function ThemePainter() {
  const chosen = theme.useValue();
  useLayoutEffect(() => paint(chosen), [chosen]);
  return null;
}

export function Appearance() {
  const chosen = theme.useValue();
  const options = themes.map((value) => ({ value, label: text.themes[value] }));
  return (
    <Field label={text.theme} hint={text.themeHint}>
      {(control) => <Select {...control} value={chosen} options={options} onChange={theme.set} />}
    </Field>
  );
}
