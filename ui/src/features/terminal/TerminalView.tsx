import { ArrowDownToLine, Copy, MessageSquare, RotateCw } from "lucide-react";
import { type MouseEvent, useEffect, useRef, useState } from "react";
import { Button, IconButton } from "../../base/components/Button";
import { ErrorNotice } from "../../base/components/ErrorNotice";
import { reportFailure } from "../../base/feedback/toasts";
import { writeClipboard } from "../../base/platform/clipboard";
import { call } from "../../host/client/calls";
import type { TerminalId, TerminalLink, TerminalTab, WorkspaceId } from "../../host/generated";
import { useFocusOnShow } from "../../model/layout";
import { give, unlessClosed } from "./input";
import { Keyboard } from "./Keyboard";
import { text } from "./messages";
import { Highlights, placeOf, Rows } from "./Rows";
import { Scrollbar } from "./Scrollbar";
import screenStyles from "./screen.module.css";
import { closeTerminal, PANE, sendSelection, useHeard, useTool } from "./tabs";
import styles from "./terminal.module.css";
import { FindBar, PlainText } from "./tools";
import { usePointer } from "./usePointer";
import { PROBE_CELLS, type Screen, useFit, useScreen, useVisible } from "./useScreen";
import "./colours.css";

/** Fetched ahead, since a webview may write the clipboard only in the moment of a key or click. */
let latestSelection = "";

export const copySelection = () =>
  latestSelection && writeClipboard(latestSelection).catch(reportFailure);

export function TerminalView({ workspace, tab }: { workspace: WorkspaceId; tab: TerminalTab }) {
  const terminal = tab.id;
  const probe = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const visible = useVisible(probe);
  useFit(tab, visible, probe);
  const { screen, failure } = useScreen(tab, visible);
  const { link, dragging, handlers } = usePointer(workspace, terminal, screen, probe);
  const selection = useSelection(terminal, screen, dragging);
  const tool = useTool((open) => open.terminal === terminal && open.tool);
  const focus = () => field.current?.focus({ preventScroll: true });
  useFocusOnShow(PANE, () => tool || focus());
  useEffect(() => {
    // The terminal that had the focus has just given way to this one.
    if (document.activeElement === document.body) field.current?.focus({ preventScroll: true });
  }, []);
  useBell(tab, visible, probe);

  const left = tab.exitCode === 0;
  useEffect(() => {
    // The person typed `exit`.
    if (left && document.activeElement === field.current)
      closeTerminal(terminal).catch(unlessClosed);
  }, [left, terminal]);

  function onMouseDown(event: MouseEvent) {
    focus();
    handlers.onMouseDown(event);
    const offers = event.button !== 0 && (!screen?.mouse || event.shiftKey);
    if (offers && field.current) lend(field.current, event, selection);
    else event.preventDefault();
  }
  function closeTool() {
    useTool.setState({}, true);
    focus();
  }
  const restart = () => call("terminal.restart", { terminal }).then(focus, reportFailure);
  const cursor =
    screen && tab.exitCode === null && screen.cursor.row < screen.rows && screen.cursor;
  return (
    <div className={styles.view} data-terminal>
      {failure && <ErrorNotice failure={failure} onRetry={restart} />}
      <div className={screenStyles.frame}>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: the textarea within is its keyboard */}
        <div
          className={screenStyles.screen}
          data-pointer={link ? "link" : screen?.mouse && "program"}
          title={link && targetOf(link)}
          {...handlers}
          onMouseDown={onMouseDown}
          onContextMenu={(event) => screen?.mouse && !event.shiftKey && event.preventDefault()}
        >
          <div ref={probe} className={screenStyles.probe} style={{ width: `${PROBE_CELLS}ch` }} />
          {screen && <Rows lines={screen.lines} />}
          <Highlights all={[...(screen?.highlights ?? []), ...(link?.cells ?? [])]} />
          {cursor && (
            <div
              className={screenStyles.cursor}
              data-shape={cursor.shape}
              data-blinks={cursor.blinks}
              style={placeOf(cursor)}
            />
          )}
          <Keyboard terminal={terminal} screen={screen} field={field} selection={selection} />
        </div>
        {screen && <Scrollbar terminal={terminal} screen={screen} />}
        {tool === "find" && <FindBar terminal={terminal} onClose={closeTool} />}
        <div className={styles.offers}>
          {selection.trim() && !dragging && tool !== "find" && (
            <>
              <Button icon={Copy} onClick={() => [copySelection(), focus()]}>
                {text.copy}
              </Button>
              <Button
                icon={MessageSquare}
                onClick={() => sendSelection(workspace, terminal).catch(reportFailure)}
              >
                {text.send}
              </Button>
            </>
          )}
          {Boolean(screen?.scrolled) && (
            <IconButton
              variant="plain"
              icon={ArrowDownToLine}
              label={text.latest}
              onClick={() => [give(terminal, { kind: "scrollTo", scrolled: 0 }), focus()]}
            />
          )}
        </div>
        {tool === "plain" && <PlainText terminal={terminal} onClose={closeTool} />}
      </div>
      {tab.exitCode !== null && (
        <div className={styles.exited} role="status">
          <span>{text.exited(tab.exitCode)}</span>
          <Button icon={RotateCw} onClick={restart}>
            {text.restart}
          </Button>
          <Button onClick={() => closeTerminal(terminal).catch(reportFailure)}>{text.close}</Button>
        </div>
      )}
    </div>
  );
}

const targetOf = ({ target }: TerminalLink) =>
  target.kind === "url" ? target.url : [target.path, target.line].filter(Boolean).join(":");

/** Puts the textarea under the pointer for a moment, so that the system offers Copy and Paste. */
function lend(field: HTMLTextAreaElement, { clientX, clientY }: MouseEvent, selection: string) {
  const { left, top } = field.getBoundingClientRect();
  field.style.translate = `${clientX - left - 3}px ${clientY - top - 6}px`;
  field.style.pointerEvents = "auto";
  field.value = selection && "m";
  field.select();
  setTimeout(() => {
    field.style.translate = "";
    field.style.pointerEvents = "";
  }, 200);
}

function useSelection(terminal: TerminalId, screen: Screen | undefined, dragging: boolean): string {
  const [selection, setSelection] = useState("");
  const marked = screen?.highlights.filter(({ purpose }) => purpose === "selection");
  // Output moves a selection from row to row, which is no reason to read it again.
  const shape =
    screen?.selected && !dragging && JSON.stringify(marked?.map(({ col, cells }) => [col, cells]));
  useEffect(() => {
    let current = true;
    const keep = ({ text }: { text: string }) => {
      if (!current) return;
      latestSelection = text;
      setSelection(text);
    };
    if (shape) call("terminal.selection", { terminal }).then(keep, unlessClosed);
    else keep({ text: "" });
    return () => {
      current = false;
    };
  }, [terminal, shape]);
  return selection;
}

/** Shows the bell: a flash of the edge while visible, and otherwise a mark on the tab. */
function useBell(
  { id, bells }: TerminalTab,
  visible: boolean,
  probe: { current: HTMLElement | null },
) {
  useEffect(() => {
    if (!visible || bells === useHeard.getState()[id]) return;
    useHeard.setState({ [id]: bells });
    const edge = probe.current?.closest("[data-terminal]");
    const boxShadow = ["inset 0 0 0 1px var(--amber)", "inset 0 0 0 1px transparent"];
    if (edge?.getAnimations().length === 0) edge.animate({ boxShadow }, 500);
  }, [id, bells, visible, probe]);
}
