// Shortcuts as tinykeys writes them: `$mod+Shift+L`.
import { isMac } from "../platform/where";

const NAMES: Record<string, string> = {
  ...(isMac
    ? { $mod: "⌘", Meta: "⌘", Shift: "⇧", Alt: "⌥", Control: "⌃" }
    : { $mod: "Ctrl", Control: "Ctrl" }),
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Enter: "↵",
  Escape: "Esc",
  PageUp: "PgUp",
  PageDown: "PgDn",
  Backquote: "`",
  Backslash: "\\",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Equal: "=",
  Minus: "-",
  Period: ".",
  Quote: "'",
  Semicolon: ";",
  Slash: "/",
};

export function keyNames(keys: string): string[] {
  const name = (key: string) => NAMES[key] ?? key.replace(/^(Key|Digit)(?=.$)/, "");
  return keys
    .split(/\b\+| /)
    .map(name)
    .map((key) => (key.length === 1 ? key.toUpperCase() : key));
}

export const sameKeys = (a: string, b: string) =>
  keyNames(a).sort().join() === keyNames(b).sort().join();

/** Whether a text field would take these keys as typing or editing. */
export const isTyping = (keys: string) => !/\$mod|Control|Meta|Alt|\bF\d+$/.test(keys);

const RESERVED = ["Tab", "Shift+Tab", "Enter", ..."ACVXZ".split("").map((key) => `$mod+${key}`)];

export const isReserved = (keys: string) => RESERVED.some((each) => sameKeys(each, keys));

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** The shortcut that a key press makes, or undefined while only modifiers are down. */
export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press) {
  if (/^(Control|Meta|Alt|Shift|Super|OS|CapsLock)/.test(key)) return undefined;
  // Shift, Alt and other scripts change what a key types, but not where it is.
  const named = /^([a-z]|[A-Z]\w*)$/.test(key) && key !== "Dead" && key !== "Unidentified";
  const plain = /^[!-*,-~]$/.test(key) && !shiftKey && !altKey;
  const parts = [
    (isMac ? metaKey : ctrlKey) && "$mod",
    isMac ? ctrlKey && "Control" : metaKey && "Meta",
    altKey && "Alt",
    shiftKey && "Shift",
    named || plain ? key.replace(/^.$/, (letter) => letter.toUpperCase()) : code,
  ];
  return parts.filter(Boolean).join("+");
}
