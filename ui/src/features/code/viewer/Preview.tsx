import { useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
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
import { FileContext, Markdown } from "../../../extension/views/markdown/Markdown";
import { call } from "../../../host/client/calls";
import type { AtPath, Passage, RelPath, WorkspaceId } from "../../../host/generated";
import { addressOf } from "./ImageView";
import { text } from "./messages";
import { fileAt, ofVersion } from "./queries";
import type { ReaderProps } from "./reading";
import { showFile } from "./showFile";
import styles from "./viewer.module.css";

export function Preview({ version, ...props }: ReaderProps & { version: string }) {
  const query = useQuery(ofVersion(version, "file.preview", props.at));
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
          <div key={index} data-kind={block[0]?.kind}>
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

/** Lets the Markdown inside it link to a workspace's files, and show its images. */
export function FilesOf({ workspace, children }: { workspace: WorkspaceId; children: ReactNode }) {
  const files = useMemo(
    () => ({
      async follow(to: RelPath, anchor: string | null) {
        const line =
          anchor &&
          (anchor.match(/^L(\d+)/)?.[1] ?? (await claimedLine({ workspace, path: to }, anchor)));
        showFile(workspace, to, line ? Number(line) : anchor ? { anchor } : undefined);
      },
      picture: (path: RelPath, alt: string) => <Picture at={{ workspace, path }} alt={alt} />,
    }),
    [workspace],
  );
  return <FileContext value={files}>{children}</FileContext>;
}

function Picture({ at, alt }: { at: AtPath; alt: string }) {
  const { data, isPending } = useQuery(fileAt(at));
  const address = useMemo(() => data && addressOf(at.path, data), [at.path, data]);
  if (address) return <img src={address} alt={alt} />;
  return (
    !isPending && (
      <span className={styles.noPicture}>
        <ImageOff aria-hidden />
        {text.noPicture(alt || at.path)}
      </span>
    )
  );
}

/** Where the symbol or test begins that a spec's link names. */
async function claimedLine(at: AtPath, name: string): Promise<number | undefined> {
  const specs = await call("spec.ofFile", at, true).catch(() => undefined);
  return specs?.claims.find((claim) => claim.name === name)?.lines?.[0];
}
