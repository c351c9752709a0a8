import { CopyButton } from "../../../base/components/CopyButton";
import styles from "./agents.module.css";
import { text } from "./messages";

/** A command for the person to run. */
export function CommandLine({ command }: { command: string }) {
  return (
    <p className={styles.command}>
      <code>{command}</code>
      <CopyButton label={text.copyCommand} value={command} />
    </p>
  );
}
