import clsx from "clsx";
import type { Span } from "../../../host/generated";
import styles from "./code.module.css";
import { runsOf } from "./runs";

export function Painted(props: { text: string; spans: Span[]; words?: [number, number][] }) {
  return runsOf(props.text, props.spans, props.words).map(({ from, text, token, marked }) =>
    token || marked ? (
      <span key={from} className={clsx(token && `token-${token}`, marked && styles.word)}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
