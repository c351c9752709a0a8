import { Button } from "../../base/components/Button";
import { QueryView } from "../../base/components/QueryView";
import { ShortList } from "../../base/components/ShortList";
import { reportFailure } from "../../base/feedback/toasts";
import { features } from "../../extension/api";
import type { InWorkspace } from "../../extension/slots";
import { filesOf, useHostQuery } from "../../host/client/queries";
import { sendToAgent } from "../../model/chats";
import { text } from "./messages";
import styles from "./page.module.css";
import { showSpec } from "./showSpec";

const MAX_ROWS = 12;

/** What no spec holds, and the commands that change that. */
export function Coverage({ workspace: { id } }: InWorkspace) {
  const ask = (command: string) => () => sendToAgent(id, command).catch(reportFailure);
  return (
    <QueryView query={useHostQuery(filesOf(id), "spec.coverage", { workspace: id })}>
      {({ sources, ungoverned, withoutClaims }) => (
        <div className={styles.scrolls}>
          <article className={styles.page} aria-label={text.coverage}>
            <hgroup>
              <h2>{text.coverage}</h2>
              <p className={styles.kind}>{text.covered(sources - ungoverned.length, sources)}</p>
            </hgroup>
            {ungoverned.length > 0 && (
              <>
                <ShortList
                  heading={text.ungoverned(ungoverned.length)}
                  rows={ungoverned}
                  keyOf={String}
                  maxRows={MAX_ROWS}
                >
                  {(path) => (
                    <button
                      type="button"
                      className="truncate"
                      onClick={() => features.showFile(id, path)}
                    >
                      <bdi>{path}</bdi>
                    </button>
                  )}
                </ShortList>
                <div>
                  <Button onClick={ask("/write-specs")}>{text.skillNames["write-specs"]}</Button>
                </div>
              </>
            )}
            {withoutClaims.length > 0 && (
              <>
                <ShortList
                  heading={text.withoutClaims(withoutClaims.length)}
                  rows={withoutClaims}
                  keyOf={({ path }) => path}
                  maxRows={MAX_ROWS}
                >
                  {({ path, title }) => (
                    <button
                      type="button"
                      className="truncate"
                      title={path}
                      onClick={() => showSpec(id, path)}
                    >
                      <bdi>{title}</bdi>
                    </button>
                  )}
                </ShortList>
                <div>
                  <Button onClick={ask("/add-claims")}>{text.addClaims}</Button>
                </div>
              </>
            )}
          </article>
        </div>
      )}
    </QueryView>
  );
}
