// What the viewer asks the host. A change elsewhere in the workspace sends none of it again.
import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { painted } from "../../../base/async/pause";
import type { Failure } from "../../../base/feedback/failure";
import { rowsOf } from "../../../extension/views/diff/rows";
import { call, type Params, type Result } from "../../../host/client/calls";
import { filesOf, queries, useHostQuery } from "../../../host/client/queries";
import type { AtPath, FileContent, Highlighted } from "../../../host/generated";
import { useChanges } from "../../../model/changes";

/** A file's content. `cut` marks the first lines of a text whose rest is on its way. */
export type Shown = FileContent & { cut?: boolean };
export type ShownText = Extract<Shown, { kind: "text" }>;

/**
 * The query that reads a file. `opensAtTop` is asked at the first read. If so, the first lines of
 * a long text come ahead.
 */
export function fileAt(at: AtPath, opensAtTop = () => false) {
  const queryKey = [filesOf(at.workspace), "file.read", at];
  return queryOptions<Shown, Failure>({
    queryKey,
    async queryFn() {
      const known = queries.getQueryData<Shown>(queryKey);
      if (known?.kind === "text" && !known.cut) {
        if ((await call("file.version", at)).version === known.version) return known;
      } else if (!known && opensAtTop()) {
        const { content, cut } = await call("file.opening", at);
        if (!cut) return content;
        queries.setQueryData<Shown>(queryKey, { ...content, cut });
        await painted();
      }
      return call("file.read", at);
    },
  });
}

/** A query about one version of a text. The last result stays until the next has loaded. */
export function ofVersion<M extends "file.highlight" | "file.outline" | "file.preview">(
  version: string,
  method: M,
  params: Params<M>,
) {
  return queryOptions<Result<M>, Failure>({
    queryKey: ["version", version, method, params],
    queryFn: () => call(method, params),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
}

/** The length past which a text first gets rough colours, while the whole is parsed. */
const SHORT_TEXT = 40_000;
const ROUGH_STEP = 100;

export function useColours(at: AtPath, { text, version, cut }: ShownText, topLine: number) {
  const fits = (colours?: Highlighted) => colours?.version === version && colours.runs.length > 0;
  const long = cut || text.length > SHORT_TEXT;
  const whole = useQuery({ ...ofVersion(version, "file.highlight", at), enabled: !cut }).data;
  const near = Math.round(topLine / ROUGH_STEP) * ROUGH_STEP;
  const rough = useQuery({
    ...ofVersion(version, "file.highlight", { ...at, near }),
    enabled: long && !fits(whole),
  }).data;
  return [whole, rough].find(fits);
}

/** The runs of lines that the task has changed in a file, and the snapshot that they are of. */
export function useChangedLines({ workspace, path }: AtPath) {
  const { base: from, snapshot, files } = useChanges(workspace).data ?? {};
  const change = files?.find((it) => it.path === path && it.status !== "added");
  const params = { workspace, path, oldPath: change?.oldPath ?? undefined, from, to: snapshot };
  const diff = useHostQuery("fixed", "diff.file", params, Boolean(change)).data;
  const hunks = change && diff?.hunks;
  const changes = useMemo(
    () => [
      ...new Set(rowsOf(hunks ?? []).flatMap((row) => (row.kind === "line" && row.run) || [])),
    ],
    [hunks],
  );
  return { changes, snapshot };
}
