import { Copy, MessageSquare, MessageSquarePlus, SquareArrowOutUpRight, X } from "lucide-react";
import { Button, IconButton } from "../../../base/components/Button";
import { hostIsHere } from "../../../base/platform/where";
import { text } from "./messages";
import type { FileActions, Selected } from "./reading";
import styles from "./viewer.module.css";

/** What can be done with a selection. */
export function SelectionOffer({
  selected,
  actions,
}: {
  selected: Selected;
  actions: FileActions;
}) {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: this only keeps the selection through a click
    <div className={styles.offer} onMouseDown={(event) => event.preventDefault()}>
      <p>{text.lines(selected.line, selected.endLine)}</p>
      <Button variant="quiet" icon={MessageSquarePlus} onClick={actions.comment}>
        {text.comment}
      </Button>
      <Button variant="quiet" icon={MessageSquare} onClick={actions.quote}>
        {text.sendToChat}
      </Button>
      <IconButton icon={Copy} label={text.copySelection} keys="$mod+C" onClick={actions.copy} />
    </div>
  );
}

/** What to do instead of typing. */
export function TypingOffer({ actions, onClose }: { actions: FileActions; onClose(): void }) {
  const closing = (action?: () => unknown) => () => {
    onClose();
    action?.();
  };
  return (
    <div className={styles.offer} role="status">
      <p>{text.cannotType}</p>
      <Button icon={MessageSquare} onClick={closing(actions.quote)}>
        {text.askAgent}
      </Button>
      {hostIsHere && (
        <Button icon={SquareArrowOutUpRight} onClick={closing(actions.edit)}>
          {text.openInEditor}
        </Button>
      )}
      <IconButton icon={X} label={text.dismiss} onClick={onClose} />
    </div>
  );
}
