import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./banner.module.css";

/** A line across the window that stays while it is true. `children` are its buttons. */
export function Banner(props: { icon: LucideIcon; message: string; children: ReactNode }) {
  return (
    <section className={styles.banner} aria-label={props.message}>
      <props.icon aria-hidden />
      <p>{props.message}</p>
      {props.children}
    </section>
  );
}
