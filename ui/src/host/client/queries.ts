import { keepPreviousData, QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { coalesced } from "../../base/async/coalesced";
import type { Failure } from "../../base/feedback/failure";
import type { Methods, WorkspaceId } from "../generated";
import { call, type Params, type Result } from "./calls";

/** What invalidates an answer. Nothing invalidates a `fixed` one. */
export type Subject =
  | "fixed"
  | "models"
  | "mcp"
  | "usage"
  | "storage"
  | "attempts"
  | "permissions"
  | "preferences"
  | "branches"
  | "forge"
  | `files:${string}`
  | `review:${string}`;

export const filesOf = (workspace: WorkspaceId): Subject => `files:${workspace}`;

export const queries = new QueryClient({
  defaultOptions: {
    // The host may be local, and the link to one that is not does its own waiting.
    queries: { networkMode: "always", retry: false, gcTime: 60_000 },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

/** Describes a call that only reads, for the cache. */
export function hostQuery<M extends keyof Methods>(subject: Subject, method: M, params: Params<M>) {
  return queryOptions<Result<M>, Failure>({
    queryKey: [subject, method, params],
    queryFn: () => call(method, params, true),
    staleTime: subject === "fixed" ? Number.POSITIVE_INFINITY : 1000,
  });
}

/** Reads from the host. While the result for new parameters loads, the last one stays. */
export function useHostQuery<M extends keyof Methods>(
  subject: Subject,
  method: M,
  params: Params<M>,
  enabled = true,
) {
  return useQuery({
    ...hostQuery(subject, method, params),
    placeholderData: keepPreviousData,
    enabled,
  });
}

const refreshers = new Map<Subject, () => Promise<void>>();

/** Asks again for every answer about a subject. */
export function refresh(subject: Subject): void {
  const filter = { queryKey: [subject] };
  const refresher =
    refreshers.get(subject) ??
    coalesced(async () => {
      // An answer that is on its way may be from before the change, so it is asked for again. A
      // first answer is shown all the same: it beats an empty pane.
      const firsts = queries.getQueryCache().findAll({
        ...filter,
        fetchStatus: "fetching",
        predicate: ({ state }) => state.data === undefined,
      });
      await queries.invalidateQueries(filter);
      await queries.invalidateQueries({ predicate: (query) => firsts.includes(query) });
    });
  refreshers.set(subject, refresher);
  void refresher();
}
