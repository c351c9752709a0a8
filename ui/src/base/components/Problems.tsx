import type { ReactNode } from "react";
import { Notice } from "./ErrorNotice";

interface FileProblem {
  path: string;
  line: number;
  message: string;
}

/** What is wrong in a settings file, each with its file and line, and the buttons that fix it. */
export function Problems(props: {
  problems: FileProblem[];
  children?: (problem: FileProblem) => ReactNode;
}) {
  return props.problems.map((problem) => {
    const place = `${problem.path}:${problem.line}`;
    return (
      <Notice
        key={`${place} ${problem.message}`}
        tone="warning"
        message={place}
        hint={problem.message}
      >
        {props.children?.(problem)}
      </Notice>
    );
  });
}
