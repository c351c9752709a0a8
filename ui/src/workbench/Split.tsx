import { type ReactNode, useRef } from "react";
import { Group, Panel, type PanelImperativeHandle, Separator } from "react-resizable-panels";
import * as z from "zod/mini";
import { type Foldable, unfolded } from "../state/layout";
import { remembered } from "../state/remembered";
import { text } from "./messages";
import styles from "./workbench.module.css";

const sizes = {
  rail: remembered("size.rail", z.number(), 248),
  side: remembered("size.side", z.number(), 280),
  bottom: remembered("size.bottom", z.number(), 260),
};

/** Puts a region that resizes and folds next to `children`. */
export function Split(props: { region: Foldable; aside: ReactNode; children: ReactNode }) {
  const { region } = props;
  const open = unfolded[region].useValue() && Boolean(props.aside);
  const panel = useRef<PanelImperativeHandle>(null);
  const vertical = region === "bottom";
  const separator = open && (
    <Separator className={styles.separator} aria-label={text.resize[region]} />
  );
  const aside = open && (
    <Panel
      id={region}
      panelRef={panel}
      defaultSize={sizes[region].get()}
      minSize={vertical ? 100 : 180}
      maxSize={vertical ? "80%" : "45%"}
      groupResizeBehavior="preserve-pixel-size"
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
          if (panel.current) sizes[region].set(Math.round(panel.current.getSize().inPixels));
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
