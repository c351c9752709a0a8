import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./feedback.module.css";

export function EmptyState(props: {
  icon: LucideIcon;
  title: string;
  hint: string;
  children?: ReactNode;
}) {
  return (
    <div className={styles.empty}>
      <props.icon aria-hidden />
      <strong>{props.title}</strong>
      <p>{props.hint}</p>
      {props.children}
    </div>
  );
}
