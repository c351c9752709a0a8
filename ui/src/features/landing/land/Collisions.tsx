import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { MarkView } from "../../../base/components/Mark";
import { Popover } from "../../../base/components/Popover";
import { QueryView } from "../../../base/components/QueryView";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import type { InWorkspace } from "../../../extension/slots";
import { collisionMark, rivalIn } from "../../../extension/views/signals/marks";
import { filesOf, hostQuery, queries } from "../../../host/client/queries";
import type { Collision, Conflict } from "../../../host/generated";
import { sendToAgent } from "../../../model/chats";
import { goToWorkspace } from "../../../model/place";
import { useCollisions } from "../../../model/signals";
import { ConflictList, withMarkers } from "./ConflictList";
import styles from "./conflicts.module.css";
import { text } from "./messages";
import { abortMerge, updateFromBase } from "./update";

const MAX_PATHS = 8;

interface Props extends InWorkspace {
  collision: Collision;
  /** Closes the popover, then acts. */
  leave(action: () => unknown): void;
}

export function Collisions({ workspace }: InWorkspace) {
  const collisions = useCollisions(workspace);
  const [open, setOpen] = useState(false);
  if (collisions.length === 0) {
    // Or the next collision would appear with the popover open.
    if (open) setOpen(false);
    return null;
  }
  const files = new Set(collisions.flatMap((collision) => collision.paths)).size;
  function leave(action: () => unknown) {
    setOpen(false);
    Promise.resolve(action()).catch(reportFailure);
  }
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
        {collisions.map((collision) => (
          <section key={`${collision.with} ${collision.workspaces.join(" ")}`}>
            <strong>
              <MarkView {...collisionMark(collision, workspace)} />
            </strong>
            <Details workspace={workspace} collision={collision} leave={leave} />
          </section>
        ))}
      </div>
    </Popover>
  );
}

function Details(props: Props) {
  const { workspace, collision } = props;
  const base = collision.workspaces[1] ?? text.theBase;
  switch (collision.with) {
    case "base":
      return (
        <PredictedConflict
          {...props}
          hint={text.predictedWithBase}
          label={text.update(base)}
          take={() => updateFromBase(workspace)}
        />
      );
    case "workspace": {
      const rival = rivalIn(collision, workspace);
      return (
        <PredictedConflict
          {...props}
          hint={text.predictedWithTask}
          label={text.goToRival}
          take={() => rival && goToWorkspace(rival)}
        />
      );
    }
    case "merge":
      return <Unresolved {...props} base={base} />;
  }
}

/** A conflict that a landing would meet. */
function PredictedConflict(props: Props & { hint: string; label: string; take(): unknown }) {
  const { workspace, leave } = props;
  const { paths } = props.collision;
  return (
    <>
      <p>{props.hint}</p>
      {paths.slice(0, MAX_PATHS).map((path) => (
        <button
          key={path}
          type="button"
          className={styles.path}
          onClick={() => leave(() => features.showReview(workspace.id, path))}
        >
          {path}
        </button>
      ))}
      {paths.length > MAX_PATHS && <p>{text.moreFiles(paths.length - MAX_PATHS)}</p>}
      <Button onClick={() => leave(props.take)}>{props.label}</Button>
    </>
  );
}

/** The conflicts that a merge left in the workspace. */
function Unresolved({ workspace: { id }, base, leave }: Props & { base: string }) {
  const list = hostQuery(filesOf(id), "conflict.list", { workspace: id });
  // Never from the cache, which may hold the list of an earlier merge.
  const query = useQuery({ ...list, gcTime: 0 });
  function showLeft(left: Conflict[]) {
    queries.setQueryData(list.queryKey, left);
    if (left.length > 0) return;
    // The popover goes with its last conflict.
    const action = { label: text.review, run: () => features.showReview(id) };
    leave(() => toast({ message: text.resolved, detail: text.resolvedHint, action }));
  }
  return (
    <QueryView query={query}>
      {(conflicts) => {
        if (conflicts.length === 0) {
          return (
            <>
              <p>{text.resolved}</p>
              <Button onClick={() => leave(() => features.showReview(id))}>{text.review}</Button>
            </>
          );
        }
        const paths = withMarkers(conflicts);
        return (
          <>
            <p>{text.stillUnresolved}</p>
            <ConflictList
              workspace={id}
              base={base}
              conflicts={conflicts}
              current={(path) => leave(() => features.showReview(id, path))}
              onResolved={showLeft}
            />
            {paths.length > 0 && (
              <Button onClick={() => leave(() => sendToAgent(id, text.resolvePrompt(base, paths)))}>
                {text.resolve}
              </Button>
            )}
            <Button onClick={() => leave(() => abortMerge(id))}>{text.abort}</Button>
          </>
        );
      }}
    </QueryView>
  );
}
