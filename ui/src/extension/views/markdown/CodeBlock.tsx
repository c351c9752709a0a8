import { CopyButton } from "../../../base/components/CopyButton";
import { Scrollable } from "../../../base/components/Scrollable";
import type { Span } from "../../../host/generated";
import { Painted } from "../diff/Painted";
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
