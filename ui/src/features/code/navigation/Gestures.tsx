// What the pointer does on a name: Ctrl or Cmd and a click, a right click, and a rest.
import { Copy, Eye, GitCommitHorizontal, ListTree, SquareFunction } from "lucide-react";
import { useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { copy } from "../../../base/components/CopyButton";
import { Keys } from "../../../base/components/Keys";
import { type Choice, MenuAt } from "../../../base/components/Menu";
import { perform } from "../../../base/feedback/toasts";
import { isMac } from "../../../base/platform/where";
import { useKeys } from "../../../extension/keyBindings";
import type { Place } from "../../../model/place";
import { closePeek, goToDefinition, peek, showOrigin } from "./follow";
import { HoverCard, hideHover, showHover } from "./Hover";
import { step } from "./history";
import { text } from "./messages";
import styles from "./navigation.module.css";
import { PeekPanel } from "./Peek";
import { type Target, targetAt } from "./target";

const REST_MS = 600;
const MOUSE_WAYS: Record<number, "back" | "forward" | undefined> = { 3: "back", 4: "forward" };

const asksToFollow = (event: MouseEvent) => (isMac ? event.metaKey : event.ctrlKey);
const inCode = ({ target }: Event) =>
  target instanceof Element &&
  target.closest("[data-code]") &&
  !target.closest("a, button, textarea");

export function Gestures({ workspace }: Place) {
  const id = workspace?.id;
  const [underlined, setUnderlined] = useState<DOMRect>();
  const [menu, setMenu] = useState<{ target: Target; x: number; y: number; selected: string }>();
  useEffect(() => {
    if (!id) return undefined;
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const nameUnder = (event: MouseEvent) => {
      const target = inCode(event) ? targetAt(event) : undefined;
      return target?.word ? target : undefined;
    };
    let resting: ReturnType<typeof setTimeout> | undefined;
    const leave = () => {
      clearTimeout(resting);
      hideHover();
      setUnderlined(undefined);
    };
    function onMove(event: PointerEvent) {
      leave();
      if (event.buttons !== 0 || event.pointerType === "touch" || !inCode(event)) return;
      if (asksToFollow(event)) setUnderlined(nameUnder(event)?.box);
      resting = setTimeout(() => {
        const target = nameUnder(event);
        if (target?.at.path) void showHover(target);
      }, REST_MS);
    }
    function onDown(event: MouseEvent) {
      leave();
      const target = event.button === 0 && asksToFollow(event) && nameUnder(event);
      if (!target) return;
      event.preventDefault();
      event.stopPropagation();
      void perform(() => goToDefinition(target));
    }
    function onMenu(event: MouseEvent) {
      const target = inCode(event) && targetAt(event);
      if (!target || !(target.word || target.at.path)) return;
      event.preventDefault();
      setMenu({ target, x: event.clientX, y: event.clientY, selected: String(getSelection()) });
    }
    function onUp(event: MouseEvent) {
      const way = MOUSE_WAYS[event.button];
      const go = way && id && step(id, way);
      if (!go) return;
      event.preventDefault();
      go();
    }
    window.addEventListener("pointermove", onMove, options);
    window.addEventListener("mousedown", onDown, options);
    window.addEventListener("mouseup", onUp, options);
    window.addEventListener("contextmenu", onMenu, options);
    for (const name of ["keydown", "wheel", "blur"]) window.addEventListener(name, leave, options);
    window.addEventListener("keyup", () => setUnderlined(undefined), options);
    return () => {
      listening.abort();
      leave();
      closePeek();
    };
  }, [id]);

  const keys = useKeys();
  function choicesFor(target: Target, selected: string): Choice[] {
    const bound = (command: string) => {
      const own = keys(`code.${command}`);
      return own && <Keys keys={own} />;
    };
    const onName: Choice[] = [
      {
        icon: SquareFunction,
        label: text.definition,
        trailing: bound("definition"),
        onSelect: () => void perform(() => goToDefinition(target)),
      },
      {
        icon: Eye,
        label: text.peek,
        trailing: bound("peek"),
        onSelect: () => peek("definition", target),
      },
      {
        icon: ListTree,
        label: text.references,
        trailing: bound("references"),
        onSelect: () => peek("references", target),
      },
    ];
    const origin = {
      icon: GitCommitHorizontal,
      label: text.origin,
      trailing: bound("origin"),
      onSelect: () => showOrigin(target),
    };
    return [
      ...(target.word ? onName : []),
      ...(target.at.path ? [origin] : []),
      ...(selected ? [{ icon: Copy, label: text.copy, onSelect: () => copy(selected) }] : []),
    ];
  }
  return createPortal(
    <>
      {underlined && (
        <div
          className={styles.underline}
          style={{ left: underlined.left, top: underlined.bottom - 1, width: underlined.width }}
        />
      )}
      {menu && (
        <MenuAt
          x={menu.x}
          y={menu.y}
          choices={choicesFor(menu.target, menu.selected)}
          onClose={() => setMenu(undefined)}
        />
      )}
      <HoverCard />
      <PeekPanel />
    </>,
    document.body,
  );
}
