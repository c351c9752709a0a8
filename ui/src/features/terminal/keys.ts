// Who gets a key that is pressed in a terminal.

type Pressed = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "altKey" | "ctrlKey" | "metaKey">;

/** Who gets a key. `field` is the hidden textarea, which turns it into text or a paste. */
export type Owner = "app" | "field" | { program: string };

const NAMED = /^(Arrow\w+|Home|End|Page\w+|Insert|Delete|Tab|Enter|Escape|Backspace|F\d+)$/;
/** The keys that go to the app with Ctrl. A program has no code for them, or another key for it. */
const APP_KEYS = /^([0-57-9`~,.=+-]|PageUp|PageDown)$/;

export function ownerOf(event: Pressed, mac: boolean): Owner {
  const { code, shiftKey: shift, altKey: alt, ctrlKey: ctrl } = event;
  // GTK has a key of its own for Shift+Tab.
  const key = code === "Tab" ? "Tab" : event.key;
  if (event.metaKey || (key === "F6" && shift)) return "app";
  if (ctrl && !alt && (APP_KEYS.test(key) || code === "Backquote")) return "app";
  if (key === "Insert" && (shift || ctrl)) return "field";
  if (NAMED.test(key)) return { program: key };
  if ([...key].length !== 1) return "field";
  // Option makes characters on a Mac, and Windows reports AltGr as Ctrl with Alt.
  const composes = mac ? alt && !ctrl : alt && ctrl && !/[a-z]/i.test(key);
  if (composes || !(ctrl || alt)) return "field";
  // In a Cyrillic or Greek layout, Ctrl+C is where C would be.
  const latin = key > "~" && /^Key[A-Z]$/.test(code) ? code.slice(3).toLowerCase() : key;
  if (ctrl && shift && !alt && /[a-z]/i.test(latin)) return /v/i.test(latin) ? "field" : "app";
  return { program: latin };
}
