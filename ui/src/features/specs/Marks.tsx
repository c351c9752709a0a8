import { Check, CircleAlert, CircleX, TriangleAlert } from "lucide-react";
import type { Severity } from "../../host/generated";
import { text } from "./messages";
import styles from "./specs.module.css";

export function DriftMark({ confirmed }: { confirmed?: boolean }) {
  return (
    <span className={styles.mark} data-tone={confirmed ? "calm" : "warning"}>
      {confirmed ? <Check aria-hidden /> : <TriangleAlert aria-hidden />}
      {confirmed ? text.confirmed : text.drifted}
    </span>
  );
}

export function ProblemMark({ severity }: { severity: Severity }) {
  const Icon = severity === "error" ? CircleX : CircleAlert;
  return (
    <span className={styles.mark} data-tone={severity} title={text.severities[severity]}>
      <Icon role="img" aria-label={text.severities[severity]} />
    </span>
  );
}

export function Status({ status }: { status: string }) {
  return <bdi className={styles.status}>{status}</bdi>;
}
