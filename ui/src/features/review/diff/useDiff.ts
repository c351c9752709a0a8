import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Failure } from "../../../base/feedback/failure";
import { call } from "../../../host/client/calls";
import type { DiffFile, FileDiff, SnapshotId } from "../../../host/generated";

type Sides = { from: SnapshotId; to: SnapshotId };

/** A diff with its two snapshots, since the last one stays visible while the next loads. */
export type ShownDiff = FileDiff & Sides;

function useOne(params: DiffFile & Sides, enabled: boolean) {
  return useQuery<ShownDiff, Failure>({
    queryKey: ["fixed", "review.diff", params],
    queryFn: async () => ({
      ...(await call("diff.file", params)),
      from: params.from,
      to: params.to,
    }),
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
    // Comparing tens of thousands of lines would cost more than drawing the few in view.
    structuralSharing: false,
    gcTime: 20_000,
    enabled,
  });
}

/** Where the whole diff is slow, its first lines come at once. */
export function useDiff(params: DiffFile & Sides) {
  const quick = useOne({ ...params, quick: true }, true);
  const large = quick.data?.preview === true;
  const whole = useOne(params, large && !quick.isPlaceholderData);
  return large && (whole.data || whole.error) ? whole : quick;
}
