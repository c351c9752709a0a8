import { create } from "zustand";
import { Markdown } from "../../../extension/views/markdown/Markdown";
import { call } from "../../../host/client/calls";
import type { Hover } from "../../../host/generated";
import { beside } from "./beside";
import { askForDiagnosticsAgain } from "./Diagnostics";
import { text } from "./messages";
import styles from "./navigation.module.css";
import type { Target } from "./target";

const useHover = create<{ target?: Target; hover?: Hover }>(() => ({}));

export function hideHover(): void {
  if (useHover.getState().target) useHover.setState({}, true);
}

export async function showHover(target: Target): Promise<void> {
  useHover.setState({ target }, true);
  // Nobody asked for it, so nobody is told that it failed.
  const hover = await call("code.hover", target.at, true).catch(() => undefined);
  askForDiagnosticsAgain(target.at.workspace);
  if (useHover.getState().target === target) useHover.setState({ hover });
}

export function HoverCard() {
  const { target, hover } = useHover();
  if (!target || !hover?.blocks.length) return null;
  return (
    <div
      role="tooltip"
      className={styles.hover}
      style={beside(target.box, { width: 620, height: 320 })}
    >
      <div>
        <Markdown blocks={hover.blocks} />
      </div>
      {hover.byName && <small>{text.byName}</small>}
    </div>
  );
}
