import { type ReactNode, useRef } from "react";
import { Group, Panel, type PanelImperativeHandle, Separator } from "react-resizable-panels";
import * as z from "zod/mini";
import { type Foldable, unfolded } from "../state/layout";
import { remembered } from "../state/remembered";
import { text } from "./messages";
import styles from "./workbench.module.css";

/** In pixels, once the person has dragged a region's border. */
const chosenSize = remembered("size", z.nullable(z.number()), null);

/** Until then, a region grows and shrinks with the window. */
const SIZES = {
  rail: { defaultSize: "18%", minSize: 200, maxSize: 420 },
  side: { defaultSize: "23%", minSize: 210, maxSize: "45%" },
  bottom: { defaultSize: "32%", minSize: 100, maxSize: "80%" },
};

/** Puts a region that resizes and folds next to `children`. */
export function Split(props: { region: Foldable; aside: ReactNode; children: ReactNode }) {
  const { region } = props;
  const open = unfolded[region].useValue() && Boolean(props.aside);
  const panel = useRef<PanelImperativeHandle>(null);
  const chosen = chosenSize.useValue(region);
  const vertical = region === "bottom";
  const separator = open && (
    <Separator className={styles.separator} aria-label={text.resize[region]} />
  );
  const aside = open && (
    <Panel
      id={region}
      panelRef={panel}
      {...SIZES[region]}
      defaultSize={chosen ?? SIZES[region].defaultSize}
      groupResizeBehavior={chosen === null ? "preserve-relative-size" : "preserve-pixel-size"}
    >
      {props.aside}
    </Panel>
  );
  return (
    <Group
      className={styles.split}
      orientation={vertical ? "vertical" : "horizontal"}
      onLayoutChanged={(_, { isUserInteraction }) => {
        if (!isUserInteraction) return;
        // The new size is in the document only after this frame.
        requestAnimationFrame(() => {
          if (panel.current) chosenSize.set(Math.round(panel.current.getSize().inPixels), region);
        });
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
