import { isMac } from "../platform/desktop";
import styles from "./controls.module.css";

const names: Record<string, string> = {
  ...(isMac
    ? { $mod: "⌘", Shift: "⇧", Alt: "⌥", Control: "⌃" }
    : { $mod: "Ctrl", Control: "Ctrl" }),
  ArrowUp: "↑",
  ArrowDown: "↓",
  Enter: "↵",
};

/** Draws a shortcut such as `$mod+K`. */
export function Keys({ keys }: { keys: string }) {
  return (
    <span className={styles.keys}>
      {keys.split("+").map((key) => (
        <kbd key={key}>{names[key] ?? key}</kbd>
      ))}
    </span>
  );
}
