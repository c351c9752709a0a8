// Loaded only when a graph is to be drawn.
import {
  type EdgeLabel,
  Graph,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import { useCallback, useId, useMemo, useState } from "react";
import * as z from "zod/mini";
import { Segments } from "../../base/components/Segments";
import type { AtPath, RelPath, SpecPicture } from "../../host/generated";
import { remembered } from "../../model/remembered";
import { DriftMark } from "./Marks";
import { text } from "./messages";
import styles from "./picture.module.css";
import { useSpecReview } from "./queries";
import { showSpec } from "./showSpec";

const BOX = { width: 168, height: 44 };

/** The least scale at which titles can be read. Past it the picture scrolls. */
const MIN_SCALE = 0.75;

const reaches = (["near", "far"] as const).map((value) => ({ value, label: text.reaches[value] }));
const reach = remembered("spec.reach", z.enum(["near", "far"]), "near");

/** The picture with only the links of the spec at `path`. */
function nearTo(path: RelPath, picture: SpecPicture): SpecPicture {
  const edges = picture.edges.filter(({ from, to }) => from === path || to === path);
  const near = new Set([path, ...edges.flatMap(({ from, to }) => [from, to])]);
  const specs = picture.specs.filter((spec) => near.has(spec.path));
  return { specs, edges, leftOut: picture.leftOut + picture.specs.length - specs.length };
}

function arrange({ specs, edges }: SpecPicture, rankdir: "TB" | "LR") {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 14, ranksep: 44, edgesep: 8, marginx: 24, marginy: 24 });
  // Paths could be any word, such as one that the library keeps for itself.
  const names = new Map(specs.map(({ path }, index) => [path, `n${index}`]));
  const name = (path: string) => names.get(path) ?? "";
  for (const { path } of specs) graph.setNode(name(path), { ...BOX });
  const routes = edges.map(({ from, to, relation }) => {
    const route: EdgeLabel = { weight: relation === "parent" ? 4 : 1 };
    // A parent comes before its children, and a spec before what it needs.
    const [first, second] = relation === "parent" ? [to, from] : [from, to];
    graph.setEdge(name(first), name(second), route, relation);
    return { key: `${from}\0${to}\0${relation}`, relation, ends: [from, to], route };
  });
  layout(graph);
  const boxes = specs.map((spec) => {
    const { x = 0, y = 0 } = graph.node(name(spec.path));
    return { spec, left: x - BOX.width / 2, top: y - BOX.height / 2 };
  });
  const { width = 1, height = 1 } = graph.graph();
  return { boxes, routes, size: { width, height } };
}

/** Each bend is rounded off towards the middle of the next stretch. */
function curve(points: Point[] = []): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join(" ");
}

const centre = (box: HTMLElement | null) =>
  box?.scrollIntoView({ block: "nearest", inline: "nearest" });

export function Picture({ at, picture }: { at: AtPath; picture: SpecPicture }) {
  const shownReach = reach.useValue();
  const shown = useMemo(
    () => (shownReach === "near" ? nearTo(at.path, picture) : picture),
    [shownReach, at.path, picture],
  );
  const [down, across] = useMemo(
    () => [arrange(shown, "TB"), arrange(shown, "LR")] as const,
    [shown],
  );
  const [room, setRoom] = useState({ width: 800, height: 600 });
  const measure = useCallback((frame: HTMLElement | null) => {
    if (!frame) return;
    const observer = new ResizeObserver(() =>
      setRoom({ width: frame.offsetWidth, height: frame.offsetHeight }),
    );
    observer.observe(frame);
    return () => observer.disconnect();
  }, []);
  const scaleOf = ({ size }: typeof down) =>
    Math.min(1, room.width / size.width, room.height / size.height);
  const best = scaleOf(across) > scaleOf(down) ? across : down;
  const { boxes, routes, size } = best;
  const scale = Math.max(MIN_SCALE, scaleOf(best));
  const drifted = useSpecReview(at.workspace).data?.drifted ?? [];
  const arrow = useId();
  return (
    <figure className={styles.picture} aria-label={text.picture}>
      <div ref={measure} className={styles.scroller}>
        <div
          style={{ width: Math.floor(size.width * scale), height: Math.floor(size.height * scale) }}
        >
          <div style={{ ...size, transform: `scale(${scale})` }}>
            <svg style={size} aria-hidden>
              <marker
                id={arrow}
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                orient="auto"
                markerWidth="6"
                markerHeight="6"
              >
                <path d="M0 0 L8 4 L0 8 Z" />
              </marker>
              {routes.map(({ key, relation, ends, route }) => (
                <path
                  key={key}
                  d={curve(route.points)}
                  data-relation={relation}
                  data-near={ends.includes(at.path)}
                  markerEnd={relation === "parent" ? undefined : `url(#${arrow})`}
                />
              ))}
            </svg>
            {boxes.map(({ spec, left, top }) => (
              <button
                key={spec.path}
                ref={spec.path === at.path ? centre : undefined}
                type="button"
                style={{ ...BOX, left, top }}
                title={`${spec.title}\n${spec.path}`}
                aria-current={spec.path === at.path}
                onClick={() => showSpec(at.workspace, spec.path)}
              >
                <bdi className="truncate">{spec.title}</bdi>
                <small>
                  <bdi className="truncate">{spec.id}</bdi>
                  {drifted.some(({ path }) => path === spec.path) && <DriftMark />}
                </small>
              </button>
            ))}
          </div>
        </div>
      </div>
      <figcaption>
        <Segments
          label={text.reach}
          value={shownReach}
          options={reaches}
          onChange={(next) => reach.set(next)}
        />
        <span data-relation="parent">{text.relations.parent}</span>
        <span data-relation="dependsOn">{text.relations.dependsOn}</span>
        {shown.leftOut > 0 && <p className="truncate">{text.leftOut(shown.leftOut)}</p>}
      </figcaption>
    </figure>
  );
}
