import { contributed } from "../../registry";
import { Slot } from "../../Slot";
import type { ChatControlsProps } from "../../slots";
import styles from "./controls.module.css";

/** The controls that choose a chat's settings: its model, read-only and the like. */
export function ChatControls(props: ChatControlsProps) {
  return (
    <div className={styles.controls}>
      <Slot views={contributed("composerControls")} props={props} />
    </div>
  );
}
