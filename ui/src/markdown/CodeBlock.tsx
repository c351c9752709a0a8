import { Painted } from "../code/Painted";
import { CopyButton } from "../components/CopyButton";
import { Scrollable } from "../components/Scrollable";
import type { Span } from "../protocol/generated";
import styles from "./markdown.module.css";
import { text } from "./messages";

export function CodeBlock({ code, spans = [] }: { code: string; spans?: Span[] }) {
  return (
    <div className={styles.codeBlock}>
      <Scrollable>
        <pre>
          <Painted text={code} spans={spans} />
        </pre>
      </Scrollable>
      <CopyButton className={styles.copy} label={text.copy} value={code} />
    </div>
  );
}
