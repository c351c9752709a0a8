// The theme, fonts and sizes that the person chose, and how they reach the page.

import { useEffect, useLayoutEffect, useSyncExternalStore } from "react";
import * as z from "zod/mini";
import { painted } from "../../../base/async/pause";
import { whole } from "../../../base/i18n/catalogue";
import { refresh, useHostQuery } from "../../../host/client/queries";
import type { Theme } from "../../../host/generated";
import { remembered } from "../../../model/remembered";
import { codeLineHeight, size } from "../../../model/textSize";

export const BUILT_IN = ["system", "light", "dark"] as const;
/** One of those, or `file:` and the name of the person's own. */
export const theme = remembered("theme", z.string(), "system");
export const idOf = ({ name }: Pick<Theme, "name">) => `file:${name}`;

export const font = {
  text: remembered("font.text", z.string(), ""),
  code: remembered("font.code", z.string(), ""),
};

export const useThemes = (enabled = true) => useHostQuery("preferences", "theme.list", {}, enabled);

const BUNDLED_MONO = '"JetBrains Mono Variable"';
const root = document.documentElement;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const systemBase = () => (systemDark.matches ? "dark" : "light");
root.dataset.theme = systemBase();

function onSystemChange(listener: () => void) {
  systemDark.addEventListener("change", listener);
  return () => systemDark.removeEventListener("change", listener);
}

/** A `font-family` value. The name is quoted, so it can only ever name a font. */
const family = (name: string, fallback: string) =>
  name.trim() && `"${CSS.escape(name.trim())}", var(${fallback})`;

export function Look() {
  const chosen = theme.useValue();
  const system = useSyncExternalStore(onSystemChange, systemBase);
  const own = useThemes(chosen.startsWith("file:")).data?.themes.find((it) => idOf(it) === chosen);
  const [textFont, codeFont] = [font.text.useValue(), font.code.useValue()];
  const [textSize, codeSize] = [size.text.useValue(), size.code.useValue()];
  useLayoutEffect(() => {
    const tokens = Object.entries({
      ...own?.colours,
      font: family(textFont, "--bundled-font"),
      mono: family(codeFont, "--bundled-mono"),
      text: `${textSize}px`,
      "code-size": `${codeSize}px`,
      "code-line": `${codeLineHeight(codeSize)}px`,
    });
    for (const [name, value] of tokens) root.style.setProperty(`--${name}`, value);
    root.dataset.theme = own?.base ?? (chosen === "light" || chosen === "dark" ? chosen : system);
    return () => {
      for (const [name] of tokens) root.style.removeProperty(`--${name}`);
    };
  }, [chosen, system, own, textFont, codeFont, textSize, codeSize]);
  useEffect(() => {
    // Each is slow the first time, and would hold up the first code or long count shown.
    void painted().then(() => [document.fonts.load(`1em ${BUNDLED_MONO}`), whole(1000)]);
  }, []);
  useEffect(() => {
    // The person comes back from the editor where they changed a theme.
    const reread = () => refresh("preferences");
    window.addEventListener("focus", reread);
    return () => window.removeEventListener("focus", reread);
  }, []);
  return null;
}

/** The colours shown, in the form that a theme file takes. */
export function currentColours(names: string[]): Record<string, string> {
  const probe = document.body.appendChild(document.createElement("i"));
  const entries = names.map((name) => {
    probe.style.color = `var(--${name})`;
    const [red = 0, green = 0, blue = 0, alpha] =
      getComputedStyle(probe)
        .color.match(/[\d.]+/g)
        ?.map(Number) ?? [];
    const bytes = [red, green, blue, ...(alpha === undefined ? [] : [Math.round(alpha * 255)])];
    return [name, `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`];
  });
  probe.remove();
  return Object.fromEntries(entries);
}
