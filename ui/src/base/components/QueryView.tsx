import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Failure } from "../feedback/failure";
import { PaneError } from "./ErrorNotice";
import { text } from "./messages";
import { Loading } from "./Spinner";

/** Shows progress, then the failure with Retry or what `children` makes of the answer. */
export function QueryView<Answer>(props: {
  query: UseQueryResult<Answer, Failure>;
  children: (answer: Answer) => ReactNode;
}) {
  const { error, data, refetch } = props.query;
  if (error) return <PaneError failure={error} onRetry={refetch} />;
  return data === undefined ? <Loading label={text.loading} /> : props.children(data);
}
