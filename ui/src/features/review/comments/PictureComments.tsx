import { type PointerEvent, type ReactNode, useState } from "react";
import type { Area, AtPath } from "../../../host/generated";
import styles from "./comments.module.css";
import { commentOnFile, useNewCommentEditor } from "./editor";
import { text } from "./messages";
import { isOverall, useComments } from "./queries";
import { UnderLine } from "./UnderLine";

type Point = [x: number, y: number];

/** An image on which the person drags an area to comment on it. The areas of its comments are drawn. */
export function PictureComments(props: {
  at: AtPath;
  surface: "file" | "review";
  children: ReactNode;
}) {
  const { at, surface } = props;
  const comments = useComments(at.workspace).filter((it) => it.path === at.path && isOverall(it));
  const open = useNewCommentEditor(at.workspace, surface);
  const editor = open?.path === at.path && open.area ? open : undefined;
  const [[width, height], setSize] = useState<Point>([1, 1]);
  const [drag, setDrag] = useState<[from: Point, to: Point]>();

  function pointOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
    const box = currentTarget.getBoundingClientRect();
    const within = (part: number, whole: number) =>
      Math.round(Math.max(0, Math.min(1, part)) * whole);
    return [
      within((clientX - box.left) / box.width, width),
      within((clientY - box.top) / box.height, height),
    ];
  }
  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag([pointOf(event), pointOf(event)]);
  }
  function onPointerUp() {
    const area = drag && between(...drag);
    setDrag(undefined);
    if (area && area.width > 0 && area.height > 0) commentOnFile(at, surface, area);
  }
  const outline = (area: Area, label?: number) => (
    <span
      key={label ?? "new"}
      className={styles.area}
      data-label={label}
      style={{
        left: `${(100 * area.x) / width}%`,
        top: `${(100 * area.y) / height}%`,
        width: `${(100 * area.width) / width}%`,
        height: `${(100 * area.height) / height}%`,
      }}
    />
  );
  const chosen = drag ? between(...drag) : editor?.area;
  return (
    <>
      <div
        className={styles.picture}
        title={text.dragArea}
        onLoadCapture={({ target }) =>
          target instanceof HTMLImageElement &&
          setSize([target.naturalWidth || 1, target.naturalHeight || 1])
        }
        onPointerDown={onPointerDown}
        onPointerMove={(event) => drag && setDrag([drag[0], pointOf(event)])}
        onPointerUp={onPointerUp}
        onPointerCancel={() => setDrag(undefined)}
      >
        {props.children}
        {comments.map(({ id, area }) => area && outline(area, id))}
        {chosen && outline(chosen)}
      </div>
      <UnderLine
        workspace={at.workspace}
        surface={surface}
        comments={comments.filter((it) => it.area || surface === "file")}
        editor={editor}
      />
    </>
  );
}

const between = ([x1, y1]: Point, [x2, y2]: Point): Area => ({
  x: Math.min(x1, x2),
  y: Math.min(y1, y2),
  width: Math.abs(x2 - x1),
  height: Math.abs(y2 - y1),
});
