import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Route, Sparkles, X } from "lucide-react";
import { useEffect } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { Select } from "../../../base/components/Select";
import { features } from "../../../extension/api";
import { FailureNotice } from "../../../extension/FailureNotice";
import { useKeys } from "../../../extension/keyBindings";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import { hostQuery } from "../../../host/client/queries";
import type { Chapter, Review, WorkspaceId } from "../../../host/generated";
import { useReader } from "../reading/reader";
import { setChapter, showChapter, toggleTour, turnChapter, useTour } from "./chapters";
import { text } from "./messages";
import styles from "./tour.module.css";

/** From how many files on the tour is offered in words. */
const LARGE = 12;

export function TourButton({ workspace }: { workspace: WorkspaceId }) {
  const isOn = useReader(workspace, ({ chapter }) => chapter !== undefined);
  return (
    <IconButton
      icon={Route}
      label={text.tour}
      keys={useKeys()("review.tour")}
      aria-pressed={isOn}
      onClick={() => toggleTour(workspace)}
    />
  );
}

export function TourBar({ workspace }: { workspace: WorkspaceId }) {
  const [tour, keys] = [useTour(workspace), useKeys()];
  // A flag, a comment or a move may lead to a file of another chapter.
  const sought = useReader(workspace, ({ seek, cursor }) => seek && cursor?.path);
  const has = ({ stops }: Chapter) => stops.some(({ path }) => path === sought);
  const elsewhere =
    tour && sought && !tour.chapters.slice(tour.at, tour.at + 1).some(has)
      ? tour.chapters.findIndex(has)
      : -1;
  useEffect(() => {
    if (elsewhere >= 0) setChapter(workspace, elsewhere);
  }, [workspace, elsewhere]);
  if (!tour) return null;
  const { chapters, at } = tour;
  const options = chapters.map(({ kind, title, stops }, nth) => ({
    value: String(nth),
    label: text.named(nth + 1, chapters.length, title || text.kinds[kind], stops.length),
  }));
  return (
    <nav className={styles.bar} aria-label={text.tour}>
      <Select
        aria-label={text.chapter}
        value={String(at)}
        options={options}
        onChange={(it) => showChapter(workspace, Number(it))}
      />
      <IconButton
        icon={ChevronLeft}
        label={text.previous}
        keys={keys("review.previousChapter")}
        disabled={at === 0}
        onClick={() => turnChapter(workspace, -1)}
      />
      <IconButton
        icon={ChevronRight}
        label={text.next}
        keys={keys("review.nextChapter")}
        disabled={at === chapters.length - 1}
        onClick={() => turnChapter(workspace, 1)}
      />
      <IconButton icon={X} label={text.leave} onClick={() => toggleTour(workspace)} />
    </nav>
  );
}

/** Above the files: the chapter's introduction, or the offer of a tour. */
export function TourLead({ workspace, review }: { workspace: WorkspaceId; review: Review }) {
  const tour = useTour(workspace);
  const params = { workspace, from: review.from, to: review.to, chapter: tour?.at ?? 0 };
  // It costs money, so it is asked for only by the button, and kept.
  const told = useQuery({
    ...hostQuery("fixed", "review.narrate", params),
    enabled: false,
    gcTime: 30 * 60_000,
  });
  const files = review.files.filter((it) => !it.generated).length;
  if (!tour)
    return (
      files >= LARGE && (
        <p className={styles.offer}>
          {text.offer(files)}
          <Button icon={Route} onClick={() => toggleTour(workspace)}>
            {text.start}
          </Button>
        </p>
      )
    );
  return (
    <div className={styles.lead}>
      {told.data ? (
        <features.FileLinks workspace={workspace}>
          <Markdown blocks={told.data.blocks} />
        </features.FileLinks>
      ) : (
        <Button
          variant="quiet"
          icon={Sparkles}
          busy={told.isFetching}
          onClick={() => told.refetch()}
        >
          {text.narrate}
        </Button>
      )}
      {told.error && <FailureNotice failure={told.error} />}
    </div>
  );
}
