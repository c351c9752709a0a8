import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { InWorkspace } from "../app/parts";
import { tellAgent } from "../chat/shown";
import { Button } from "../components/Button";
import { Popover } from "../components/Popover";
import { reportFailure } from "../components/toasts";
import type { Collision, Workspace } from "../protocol/generated";
import { showReview } from "../review/jump";
import { collisionMark, MarkView, rivalIn } from "../signals/marks";
import { useCollisions } from "../signals/signals";
import { goToWorkspace } from "../state/place";
import { updateFromBase } from "./attempts";
import styles from "./landing.module.css";
import { text } from "./messages";

const MOST_PATHS = 8;

function wayOut(collision: Collision, workspace: Workspace) {
  const base = workspace.base ?? text.theBase;
  switch (collision.with) {
    case "base":
      return {
        hint: text.foreseenWithBase,
        label: text.update(base),
        take: () => updateFromBase(workspace),
      };
    case "merge":
      return {
        hint: text.stillUnresolved,
        label: text.resolve,
        take: () => tellAgent(workspace.id, text.resolvePrompt(base, collision.paths)),
      };
    case "workspace": {
      const rival = rivalIn(collision, workspace);
      return {
        hint: text.foreseenWithTask,
        label: text.goToRival,
        take: async () => rival && goToWorkspace(rival),
      };
    }
  }
}

export function Collisions({ workspace }: InWorkspace) {
  const collisions = useCollisions(workspace);
  const [open, setOpen] = useState(false);
  if (collisions.length === 0) return null;
  const files = new Set(collisions.flatMap((collision) => collision.paths)).size;
  return (
    <Popover
      label={text.collisions}
      open={open}
      onOpenChange={setOpen}
      trigger={
        <Button variant="quiet">
          <MarkView icon={TriangleAlert} tone="warning" word={text.conflictCount(files)} />
        </Button>
      }
    >
      <div className={styles.collisions}>
        {collisions.map((collision) => {
          const { paths } = collision;
          const { hint, label, take } = wayOut(collision, workspace);
          const leave = (action: () => unknown) => () => {
            setOpen(false);
            action();
          };
          return (
            <section key={`${collision.with} ${collision.workspaces.join(" ")}`}>
              <strong>
                <MarkView {...collisionMark(collision, workspace)} />
              </strong>
              <p>{hint}</p>
              {paths.slice(0, MOST_PATHS).map((path) => (
                <button
                  key={path}
                  type="button"
                  className={styles.path}
                  onClick={leave(() => showReview(workspace.id, path))}
                >
                  {path}
                </button>
              ))}
              {paths.length > MOST_PATHS && <p>{text.moreFiles(paths.length - MOST_PATHS)}</p>}
              <Button onClick={leave(() => take().catch(reportFailure))}>{label}</Button>
            </section>
          );
        })}
      </div>
    </Popover>
  );
}
