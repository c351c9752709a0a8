// Sized by CSS alone, so that a workspace is laid out once when it opens.
import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef, useState } from "react";
import * as z from "zod/mini";
import { type Foldable, unfolded } from "../../model/layout";
import { remembered } from "../../model/remembered";
import { text } from "./messages";
import styles from "./split.module.css";

/** The size that the person dragged a region to: in pixels, or for a half in percent. */
const chosenSize = remembered("size", z.nullable(z.number()), null);

/** Each region's percentage of its split, until the person resizes it. */
const USUAL_SHARE = { inbox: 18, side: 23, bottom: 32, second: 55 };
/** The name that the inbox's size is stored under. */
const INBOX_KEY = "rail";
const KEY_STEP = 32;

/** Puts a region that resizes and folds next to `children`. */
export function Split(props: {
  region: Foldable | "second";
  /** The workspace whose layout this is. */
  scope?: string;
  aside: ReactNode;
  children: ReactNode;
}) {
  const { region, scope } = props;
  const [half, leads, vertical] = [region === "second", region === "inbox", region === "bottom"];
  const folds = region === "second" ? "side" : region;
  const open = (unfolded[folds].useValue(scope) || half) && Boolean(props.aside);
  // A workspace with no size of its own takes the one last chosen anywhere.
  const stored = region === "inbox" ? INBOX_KEY : region;
  const scopes = [scope ? `${stored}:${scope}` : stored, stored];
  const [own, last] = [chosenSize.useValue(scopes[0]), chosenSize.useValue(stored)];
  const chosen = own ?? last;
  const basis = chosen === null ? `${USUAL_SHARE[region]}%` : `${chosen}${half ? "%" : "px"}`;
  const panel = useRef<HTMLDivElement>(null);
  const grip = useRef<{ at: number; size: number }>(undefined);
  const [share, setShare] = useState(USUAL_SHARE[region]);

  const lengthOf = (box?: HTMLElement | null) =>
    (vertical ? box?.offsetHeight : box?.offsetWidth) ?? 0;
  const shareNow = () =>
    Math.round((100 * lengthOf(panel.current)) / lengthOf(panel.current?.parentElement));
  const along = ({ clientX, clientY }: PointerEvent) => (vertical ? clientY : clientX);
  /** The style sheet keeps it within bounds. */
  function stretch(size: number, moved: number) {
    const pixels = Math.max(0, size + (leads ? moved : -moved));
    if (panel.current) panel.current.style.flexBasis = `${pixels}px`;
  }
  function keep(size: number | null) {
    if (panel.current) panel.current.style.flexBasis = basis;
    for (const each of scopes) chosenSize.set(size, each);
  }
  function keepStretched() {
    setShare(shareNow());
    keep(half ? shareNow() : lengthOf(panel.current));
  }
  function onKeyDown(event: KeyboardEvent) {
    const place = (vertical ? ["ArrowUp", "ArrowDown"] : ["ArrowLeft", "ArrowRight"]).indexOf(
      event.key,
    );
    if (place < 0) return;
    event.preventDefault();
    stretch(lengthOf(panel.current), place === 0 ? -KEY_STEP : KEY_STEP);
    keepStretched();
  }
  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    grip.current = { at: along(event), size: lengthOf(panel.current) };
  }
  function onRelease() {
    if (grip.current && grip.current.size !== lengthOf(panel.current)) keepStretched();
    grip.current = undefined;
  }

  const separator = open && (
    <hr
      className={styles.separator}
      tabIndex={0}
      aria-label={text.resize[region]}
      aria-orientation={vertical ? "horizontal" : "vertical"}
      aria-valuenow={share}
      onFocus={() => setShare(shareNow())}
      onKeyDown={onKeyDown}
      onPointerDown={onPointerDown}
      onPointerMove={(event) =>
        grip.current && stretch(grip.current.size, along(event) - grip.current.at)
      }
      onLostPointerCapture={onRelease}
      onDoubleClick={() => keep(null)}
    />
  );
  const aside = open && (
    <div ref={panel} id={region} className={styles[region]} style={{ flexBasis: basis }}>
      {props.aside}
    </div>
  );
  return (
    <div className={styles.split} data-vertical={vertical}>
      {leads && aside}
      {leads && separator}
      <div className={styles.rest}>{props.children}</div>
      {!leads && separator}
      {!leads && aside}
    </div>
  );
}
