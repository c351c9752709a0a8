import { useQuery } from "@tanstack/react-query";
import * as z from "zod/mini";
import { hostQuery } from "../../../host/client/queries";
import type { SnapshotId, Workspace } from "../../../host/generated";
import { remembered } from "../../../model/remembered";

export const unsentMessage = remembered("draft.commit", z.nullable(z.string()), null);

export const unsentDescription = remembered(
  "draft.description",
  z.nullable(z.object({ title: z.string(), body: z.string() })),
  null,
);

/** What the person typed, or else the model's draft, or else the task's title. */
export function useMessage({ id, title }: Workspace, snapshot: SnapshotId, wanted: boolean) {
  const typed = unsentMessage.useValue(id);
  const ask = hostQuery("fixed", "landing.draft", { workspace: id });
  // A draft costs money, so the same files get only one.
  const draft = useQuery({
    ...ask,
    queryKey: [...ask.queryKey, snapshot],
    gcTime: 60 * 60_000,
    enabled: wanted && typed === null,
  });
  return {
    message: typed ?? draft.data?.message ?? title,
    drafting: typed === null && draft.isFetching,
    undrafted: typed === null && Boolean(draft.data?.problem),
  };
}
