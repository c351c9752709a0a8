import { Columns2, Keyboard, Pilcrow } from "lucide-react";
import { IconButton } from "../../../base/components/Button";
import { Keys } from "../../../base/components/Keys";
import { Popover } from "../../../base/components/Popover";
import { usePhone } from "../../../base/platform/usePhone";
import { useKeys } from "../../../extension/keyBindings";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import { LineCounts, totals } from "../../../extension/views/changes/FileLabel";
import type { ReviewFile, WorkspaceId } from "../../../host/generated";
import { ignoreWhitespace, split } from "../reading/scope";
import { TourButton } from "../tour/TourBar";
import { IN_REVIEW } from "./jump";
import { text } from "./messages";
import { ScopePicker, usePopover } from "./ScopePicker";
import styles from "./toolbar.module.css";

export function Toolbar({ workspace, files }: { workspace: WorkspaceId; files: ReviewFile[] }) {
  const keys = useKeys();
  const twoSided = split.useValue();
  const phone = usePhone();
  const keyHelp = usePopover(workspace, "keys");
  const ignoring = ignoreWhitespace.useValue();
  const viewed = files.filter((file) => file.viewed === "yes").length;
  return (
    <div className={styles.toolbar}>
      <ScopePicker workspace={workspace} />
      <span className={styles.totals}>
        <LineCounts {...totals(files)} />
      </span>
      {files.length > 0 && (
        <span className={styles.progress} role="status">
          <progress value={viewed} max={files.length} aria-hidden />
          {text.progress(viewed, files.length)}
        </span>
      )}
      {files.length > 0 && <Slot views={contributed("reviewActions")} props={{ workspace }} />}
      {files.length > 1 && <TourButton workspace={workspace} />}
      <IconButton
        icon={Pilcrow}
        label={text.whitespace}
        keys={keys("review.whitespace")}
        aria-pressed={ignoring}
        onClick={() => ignoreWhitespace.set(!ignoring)}
      />
      {!phone && (
        <>
          <IconButton
            icon={Columns2}
            label={text.split}
            keys={keys("review.split")}
            aria-pressed={twoSided}
            onClick={() => split.set(!twoSided)}
          />
          <Popover
            label={text.keys}
            trigger={<IconButton icon={Keyboard} label={text.keys} keys={keys("review.keys")} />}
            {...keyHelp}
          >
            <KeyHelp />
          </Popover>
        </>
      )}
    </div>
  );
}

function KeyHelp() {
  const keys = useKeys();
  const commands = contributed("commands").filter(
    ({ id, within }) => within === IN_REVIEW || id === "comments.show",
  );
  return (
    <dl className={styles.keyHelp}>
      {commands.map(({ id, title }) => {
        const bound = keys(id);
        return (
          bound && (
            <div key={id}>
              <dt>{title}</dt>
              <dd>
                <Keys keys={bound} />
              </dd>
            </div>
          )
        );
      })}
    </dl>
  );
}
