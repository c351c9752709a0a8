import type { ComponentProps } from "react";
import { Input } from "../components/Field";
import styles from "./money.module.css";

export function DollarInput(input: ComponentProps<"input">) {
  return (
    <span className={styles.dollars}>
      <Input inputMode="decimal" {...input} />
    </span>
  );
}
