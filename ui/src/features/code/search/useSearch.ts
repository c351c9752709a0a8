import { useEffect, useState } from "react";
import { pause } from "../../../base/async/pause";
import { type Failure, failureOf } from "../../../base/feedback/failure";
import { call } from "../../../host/client/calls";
import type { SearchPage, WorkspaceId } from "../../../host/generated";
import type { SearchForm } from "./searchForm";

export type Results = SearchPage & { failure?: Failure; stopped?: boolean };

const NOTHING: Results = { files: [], done: true, truncated: false };
const TYPING_PAUSE_MS = 120;
/** Results that come faster than this are drawn together. */
const PAGE_PAUSE_MS = 50;

async function stream(
  workspace: WorkspaceId,
  searchForm: SearchForm,
  signal: AbortSignal,
  show: (results: Results) => void,
) {
  await pause(TYPING_PAUSE_MS, signal);
  const search = await call("search.start", {
    workspace,
    query: searchForm.query,
    files: searchForm.files,
    regex: searchForm.regexp,
    matchCase: searchForm.caseSensitive,
    wholeWords: searchForm.wholeWord,
  });
  // If this fails, the session is gone and has taken the search with it.
  const cancel = () => call("search.cancel", search).catch(() => {});
  if (signal.aborted) await cancel();
  signal.addEventListener("abort", cancel);
  for (let results: Results = { ...NOTHING, done: false }; !results.done; ) {
    const page = await call("search.next", search);
    signal.throwIfAborted();
    const files = [...results.files, ...page.files].sort((a, b) => (a.path < b.path ? -1 : 1));
    results = { ...page, files };
    show(results);
    await pause(PAGE_PAUSE_MS, signal);
  }
}

/** Searches whenever what is asked changes. The last results stay until the first new ones come. */
export function useSearch(workspace: WorkspaceId, searchForm: SearchForm) {
  const [results, setResults] = useState(NOTHING);
  const [attempt, setAttempt] = useState(0);
  const [running, setRunning] = useState<AbortController>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt searches again
  useEffect(() => {
    if (!searchForm.query) return setResults(NOTHING);
    const search = new AbortController();
    setRunning(search);
    setResults(({ files }) => ({ ...NOTHING, files, done: false }));
    stream(workspace, searchForm, search.signal, setResults).catch((thrown) => {
      if (!search.signal.aborted) setResults({ ...NOTHING, failure: failureOf(thrown) });
    });
    return () => search.abort();
  }, [workspace, searchForm, attempt]);
  function stop() {
    running?.abort();
    setResults({ ...results, done: true, stopped: true });
  }
  return { results, stop, again: () => setAttempt(attempt + 1) };
}
