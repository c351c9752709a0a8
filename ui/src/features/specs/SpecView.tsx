import { ArrowLeft } from "lucide-react";
import { IconButton } from "../../base/components/Button";
import { lazily } from "../../base/components/lazily";
import { QueryView } from "../../base/components/QueryView";
import { Segments } from "../../base/components/Segments";
import { Loading } from "../../base/components/Spinner";
import { features } from "../../extension/api";
import { contributed } from "../../extension/registry";
import type { InWorkspace } from "../../extension/slots";
import { filesOf, useHostQuery } from "../../host/client/queries";
import type { AtPath } from "../../host/generated";
import { tabOf } from "../../model/layout";
import { text } from "./messages";
import { Preview } from "./Preview";
import styles from "./page.module.css";
import { goBack, SPEC, specView, trail } from "./showSpec";

const Picture = lazily(
  async () => (await import("./Picture")).Picture,
  <Loading label={text.drawing} />,
);

const views = (["preview", "source", "graph"] as const).map((value) => ({
  value,
  label: text.views[value],
}));

export function SpecView({ workspace, argument: path }: InWorkspace & { argument: string }) {
  const at = { workspace: workspace.id, path };
  const view = specView.useValue(workspace.id);
  const [marks] = contributed("lineMarks");
  return (
    <section className={styles.view} aria-label={path}>
      <header>
        <IconButton
          icon={ArrowLeft}
          label={text.back}
          data-repeatable
          disabled={trail.useValue(workspace.id).length === 0}
          onClick={() => goBack(workspace.id)}
        />
        <bdi className="truncate">{path}</bdi>
        {view === "preview" && marks && (
          <marks.Summary at={at} onClick={() => specView.set("source", workspace.id)} />
        )}
        <Segments
          label={text.view}
          value={view}
          options={views}
          onChange={(next) => specView.set(next, workspace.id)}
        />
      </header>
      <div className={styles.content}>
        {view === "preview" && <Preview workspace={workspace} path={path} />}
        {view === "source" && (
          <features.FileSource at={at} tab={tabOf({ kind: SPEC, argument: path })} />
        )}
        {view === "graph" && <Graph at={at} />}
      </div>
    </section>
  );
}

function Graph({ at }: { at: AtPath }) {
  return (
    <QueryView query={useHostQuery(filesOf(at.workspace), "spec.picture", at)}>
      {(picture) => <Picture at={at} picture={picture} />}
    </QueryView>
  );
}
