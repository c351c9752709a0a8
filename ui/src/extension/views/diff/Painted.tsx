import clsx from "clsx";
import type { ReactNode } from "react";
import type { Span } from "../../../host/generated";
import styles from "./code.module.css";
import { INVISIBLE, nameOf } from "./invisible";
import { runsOf } from "./runs";

export function Painted(props: { text: string; spans: Span[]; words?: [number, number][] }) {
  return runsOf(props.text, props.spans, props.words).map(({ from, text, token, marked }) =>
    token || marked ? (
      <span key={from} className={clsx(token && `token-${token}`, marked && styles.word)}>
        {withMarks(text)}
      </span>
    ) : (
      withMarks(text, from)
    ),
  );
}

const AROUND_INVISIBLE = new RegExp(`(${INVISIBLE.source})`, "u");

/** Each invisible character gets a name, and keeps its place so that it is copied and counted. */
function withMarks(text: string, from = 0): ReactNode {
  const parts = text.split(AROUND_INVISIBLE);
  if (parts.length === 1) return text;
  return parts.map((part, nth) => {
    const key = `${from} ${nth}`;
    return nth % 2 === 0 ? (
      part
    ) : (
      <span key={key} className="invisible-character" data-name={nameOf(part.codePointAt(0) ?? 0)}>
        {part}
      </span>
    );
  });
}
