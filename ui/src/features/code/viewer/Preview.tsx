import { useQuery } from "@tanstack/react-query";
import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
} from "react";
import { QueryView } from "../../../base/components/QueryView";
import type { FileSpot } from "../../../extension/api";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import type { Passage } from "../../../host/generated";
import { FilesOf } from "./FilesOf";
import { text } from "./messages";
import { ofVersion } from "./queries";
import type { ReaderProps } from "./reading";
import styles from "./viewer.module.css";

/** A file that cannot be previewed shows why, above its `source`. */
export function Preview({
  version,
  source,
  ...props
}: ReaderProps & { version: string; source: ReactNode }) {
  const query = useQuery(ofVersion(version, "file.preview", props.at));
  if (query.error?.code === "invalid")
    return (
      <div className={styles.unreadable}>
        <p>{query.error.message}</p>
        <div>{source}</div>
      </div>
    );
  return (
    <QueryView query={query}>
      {({ passages }) => <Passages {...props} passages={passages} />}
    </QueryView>
  );
}

const elementsIn = ({ current }: RefObject<HTMLElement | null>) => [
  ...(current?.querySelectorAll("[data-passage]") ?? []),
];

function indexOf(passages: Passage[], { line, anchor }: FileSpot): number {
  if (!line) return passages.findIndex((each) => each.anchor === anchor?.toLowerCase());
  return Math.max(
    0,
    passages.findLastIndex((each) => each.line <= line),
  );
}

function Passages({ passages, ...props }: ReaderProps & { passages: Passage[] }) {
  const { workspace, path } = props.at;
  const scroller = useRef<HTMLElement>(null);
  const elements = () => elementsIn(scroller);
  const holding = (line: number) => indexOf(passages, { line });

  const start = useEffectEvent(
    () => props.startAt > 1 && elements()[holding(props.startAt)]?.scrollIntoView(),
  );
  useLayoutEffect(() => void start(), []);
  const latest = useRef(passages);
  useLayoutEffect(() => {
    latest.current = passages;
  });
  useImperativeHandle(
    props.ref,
    () => ({
      focus: () => scroller.current?.focus({ preventScroll: true }),
      goTo: (spot) => elementsIn(scroller)[indexOf(latest.current, spot)]?.scrollIntoView(),
      selectedText: () => getSelection()?.toString() ?? "",
    }),
    [],
  );

  function topPassage() {
    const top = scroller.current?.getBoundingClientRect().top ?? 0;
    return passages[elements().findIndex((each) => each.getBoundingClientRect().bottom > top + 24)];
  }
  const onSelection = useEffectEvent(() => {
    const selection = getSelection();
    if (!selection?.anchorNode || !scroller.current?.contains(selection.anchorNode)) return;
    const all = elements();
    const touched = passages.filter(
      (_, index) => all[index] && selection.containsNode(all[index], true),
    );
    const [first, last] = [touched[0], touched.at(-1)];
    if (first && last)
      props.onSelected({ line: first.line, endLine: last.endLine, empty: selection.isCollapsed });
  });
  useEffect(() => {
    const listener = () => onSelection();
    document.addEventListener("selectionchange", listener);
    return () => document.removeEventListener("selectionchange", listener);
  }, []);
  function onKeyDown({ key, ctrlKey, metaKey, altKey, target, nativeEvent }: KeyboardEvent) {
    if (!/^\S$/u.test(key) || ctrlKey || metaKey || altKey || target !== scroller.current) return;
    // A command may yet take the key.
    setTimeout(() => nativeEvent.defaultPrevented || props.onTyping());
  }

  const blocks = useMemo(() => passages.map(({ node }) => [node]), [passages]);
  return (
    <section
      ref={scroller}
      className={styles.preview}
      aria-label={text.previewOf(path)}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what it can focus
      tabIndex={0}
      data-keeps-focus
      onScroll={() => props.onScrolled(topPassage()?.line ?? 1)}
      onKeyDown={onKeyDown}
    >
      <FilesOf workspace={workspace}>
        {blocks.map((block, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a passage has no identity but its place
          <div key={index} data-block={block[0]?.kind}>
            <div data-passage>
              <Markdown blocks={block} />
            </div>
            {props.notes.map(
              ({ key, line, content }) =>
                holding(line) === index && (
                  <div key={key} className={styles.note}>
                    {content}
                  </div>
                ),
            )}
          </div>
        ))}
      </FilesOf>
    </section>
  );
}
