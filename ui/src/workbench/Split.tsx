import { type ReactNode, useRef } from "react";
import { Group, Panel, type PanelImperativeHandle, Separator } from "react-resizable-panels";
import * as z from "zod/mini";
import { type Foldable, unfolded } from "../state/layout";
import { remembered } from "../state/remembered";
import { text } from "./messages";
import styles from "./workbench.module.css";

/** In pixels, once the person has dragged a region's border; for a half, in percent. */
const chosenSize = remembered("size", z.nullable(z.number()), null);

/** Until then, a region grows and shrinks with the window. */
const SIZES = {
  rail: { defaultSize: "18%", minSize: 200, maxSize: 420 },
  side: { defaultSize: "23%", minSize: 210, maxSize: "45%" },
  bottom: { defaultSize: "32%", minSize: 100, maxSize: "80%" },
  second: { defaultSize: "55%", minSize: "20%", maxSize: "80%" },
};

/** Puts a region that resizes and folds next to `children`. */
export function Split(props: {
  region: Foldable | "second";
  /** The workspace whose layout this is. */
  scope?: string;
  aside: ReactNode;
  children: ReactNode;
}) {
  const { region, scope } = props;
  const half = region === "second";
  const open = (unfolded[half ? "side" : region].useValue(scope) || half) && Boolean(props.aside);
  const panel = useRef<PanelImperativeHandle>(null);
  // A workspace with no size of its own takes the one last chosen anywhere.
  const scopes = [scope ? `${region}:${scope}` : region, region];
  const [own, last] = [chosenSize.useValue(scopes[0]), chosenSize.useValue(region)];
  const chosen = own ?? last;
  function keepSize() {
    const size = panel.current?.getSize();
    if (!size) return;
    for (const each of scopes)
      chosenSize.set(Math.round(half ? size.asPercentage : size.inPixels), each);
  }
  const vertical = region === "bottom";
  const separator = open && (
    <Separator className={styles.separator} aria-label={text.resize[region]} />
  );
  const aside = open && (
    <Panel
      id={region}
      panelRef={panel}
      {...SIZES[region]}
      defaultSize={chosen === null ? SIZES[region].defaultSize : `${chosen}${half ? "%" : "px"}`}
      groupResizeBehavior={
        chosen === null || half ? "preserve-relative-size" : "preserve-pixel-size"
      }
    >
      {props.aside}
    </Panel>
  );
  return (
    <Group
      className={styles.split}
      orientation={vertical ? "vertical" : "horizontal"}
      onLayoutChanged={(_, { isUserInteraction }) => {
        // The new size is in the document only after this frame.
        if (isUserInteraction) requestAnimationFrame(keepSize);
      }}
    >
      {region === "rail" && aside}
      {region === "rail" && separator}
      <Panel id={`beside-${region}`}>{props.children}</Panel>
      {region !== "rail" && separator}
      {region !== "rail" && aside}
    </Group>
  );
}
