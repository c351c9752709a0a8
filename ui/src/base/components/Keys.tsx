import { keyNames } from "../keys/chords";
import styles from "./controls.module.css";

/** Draws a shortcut such as `$mod+K`. */
export function Keys({ keys }: { keys: string }) {
  return (
    <span className={styles.keys}>
      {keyNames(keys).map((name, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a sequence can repeat a key
        <kbd key={place}>{name}</kbd>
      ))}
    </span>
  );
}
