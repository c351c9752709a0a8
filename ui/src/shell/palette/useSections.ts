// Asks the palette's sources, and has the host rank what they list.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { pause } from "../../base/async/pause";
import { type Failure, failureOf } from "../../base/feedback/failure";
import { contributed } from "../../extension/registry";
import type { PaletteItem, PaletteSource } from "../../extension/slots";
import { call } from "../../host/client/calls";
import type { Place } from "../../model/place";

export interface Section {
  source: PaletteSource;
  items: (PaletteItem & { marks: [number, number][] })[];
  score: number;
  partial?: boolean;
  failure?: Failure;
}

/** How many items a source shows when it is one of several. */
const FEW = 6;
/** A slow source waits for this many letters, and for typing to pause. */
const ENOUGH_LETTERS = 3;
const PAUSE_MS = 150;

// What a Chinese keyboard types for the prefixes.
const WIDE: Record<string, string> = { "》": ">", "：": ":", "、": "/" };

async function ask(source: PaletteSource, place: Place, query: string) {
  const listed = await source.items(place, query);
  const { items, partial } = Array.isArray(listed) ? { items: listed, partial: false } : listed;
  const wanted = source.matched?.(query) ?? query;
  if (wanted === "" || items.length === 0) {
    return { source, partial, score: 0, items: items.map((item) => ({ ...item, marks: [] })) };
  }
  const candidates = items.map(({ label, keywords = "" }) => ({ label, context: keywords }));
  const ranked = await call("search.rank", { query: wanted, candidates });
  const best = ranked.flatMap(({ index, marks }) =>
    items[index] ? { ...items[index], marks } : [],
  );
  return { source, partial, score: ranked[0]?.score ?? 0, items: best };
}

export function useSections(place: Place, typed: string) {
  const first = typed.charAt(0);
  const only = contributed("paletteSources").find(
    ({ prefix }) => prefix === (WIDE[first] ?? first),
  );
  const query = typed.slice(only ? 1 : 0).trim();
  const sources = only
    ? [only]
    : contributed("paletteSources").filter((source) => !source.onlyByPrefix);
  const opening = useId();

  async function gather(slow: boolean, signal: AbortSignal): Promise<Section[]> {
    if (slow && !only && query.length < ENOUGH_LETTERS) return [];
    if (slow) await pause(PAUSE_MS, signal);
    const pending = sources
      .filter((source) => Boolean(source.slow) === slow)
      .map((source) =>
        ask(source, place, query).catch(
          (thrown): Section => ({ source, items: [], score: 0, failure: failureOf(thrown) }),
        ),
      );
    const sections: Section[] = await Promise.all(pending);
    // With nothing typed, the commands are there to be read through.
    const limit = ({ id }: PaletteSource) => (only || (!query && id === "commands") ? 200 : FEW);
    return sections
      .map((section) => ({ ...section, items: section.items.slice(0, limit(section.source)) }))
      .sort((a, b) => b.score - a.score);
  }
  const options = { placeholderData: keepPreviousData, gcTime: 0, structuralSharing: false };
  const quick = useQuery({
    ...options,
    queryKey: ["palette", opening, "quick", typed],
    queryFn: ({ signal }) => gather(false, signal),
  });
  const slow = useQuery({
    ...options,
    queryKey: ["palette", opening, "slow", typed],
    queryFn: ({ signal }) => gather(true, signal),
    refetchInterval: ({ state }) => (state.data?.some(({ partial }) => partial) ? 1 : false),
  });
  const isFresh = ({ data, isPlaceholderData }: typeof quick) =>
    Boolean(data) && !isPlaceholderData;
  const found = quick.data?.some(({ items }) => items.length > 0);
  return {
    only,
    sections: [...(quick.data ?? []), ...(slow.data ?? [])],
    /** The first item answers what is typed now. */
    settled: isFresh(quick) && (found || isFresh(slow)),
    searching: !isFresh(quick) || !isFresh(slow) || Boolean(slow.data?.some((it) => it.partial)),
  };
}
