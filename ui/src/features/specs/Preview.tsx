import { Ban, Check, CircleCheck, Sparkles, TriangleAlert, Unlink } from "lucide-react";
import { Button } from "../../base/components/Button";
import { Notice } from "../../base/components/ErrorNotice";
import { type Mark, MarkView } from "../../base/components/Mark";
import { QueryView } from "../../base/components/QueryView";
import { reportFailure } from "../../base/feedback/toasts";
import { features } from "../../extension/api";
import type { InWorkspace } from "../../extension/slots";
import { Markdown } from "../../extension/views/markdown/Markdown";
import { filesOf, useHostQuery } from "../../host/client/queries";
import type {
  Drift,
  Relation,
  RelPath,
  ShownClaim,
  SpecLink,
  SpecPage,
  WorkspaceId,
} from "../../host/generated";
import { sendToAgent } from "../../model/chats";
import { LinksOfPage, LinkToSpec } from "./InProse";
import { Status } from "./Marks";
import { text } from "./messages";
import { DriftNote } from "./Notes";
import styles from "./page.module.css";
import { useSpecReview } from "./queries";

const FIELDS: Relation[] = ["parent", "dependsOn", "references", "implements"];

export function Preview({ workspace, path }: InWorkspace & { path: RelPath }) {
  const query = useHostQuery(filesOf(workspace.id), "spec.page", { workspace: workspace.id, path });
  return (
    <QueryView query={query}>
      {(page) => (
        <article className={styles.page}>
          <hgroup>
            <h2>{page.spec.title}</h2>
            <p className={styles.kind}>
              {page.spec.id && <code>{page.spec.id}</code>}
              <span>{page.type}</span>
              {page.status && <Status status={page.status} />}
            </p>
          </hgroup>
          <Problems workspace={workspace.id} page={page} />
          <Freshness workspace={workspace} path={path} />
          <dl className={styles.facts}>
            <Links relations={FIELDS} names={text.relations} links={page.links} />
            {page.labels.length > 0 && (
              <>
                <dt>{text.labels}</dt>
                <dd>{page.labels.join(", ")}</dd>
              </>
            )}
          </dl>
          <LinksOfPage value={page.links}>
            <features.FileLinks workspace={workspace.id}>
              <Markdown blocks={page.body} />
            </features.FileLinks>
          </LinksOfPage>
          {page.body.length === 0 && <p className={styles.aside}>{text.noBody}</p>}
          <footer>
            <Claims workspace={workspace.id} page={page} />
            <dl className={styles.facts}>
              <Links
                relations={[...FIELDS, "mentions"]}
                names={text.backlinks}
                links={page.backlinks}
              />
            </dl>
            {page.backlinkCount > page.backlinks.length && (
              <p className={styles.aside}>
                {text.moreBacklinks(page.backlinkCount - page.backlinks.length)}
              </p>
            )}
            <Governed workspace={workspace.id} page={page} />
          </footer>
        </article>
      )}
    </QueryView>
  );
}

function Links(props: {
  relations: Relation[];
  names: Record<Relation, string>;
  links: SpecLink[];
}) {
  return props.relations.map((relation) => {
    const links = props.links.filter((link) => link.relation === relation);
    return (
      links.length > 0 && (
        <div key={relation}>
          <dt>{props.names[relation]}</dt>
          <dd>
            {links.map((link) => (
              <LinkToSpec key={link.spec?.path ?? link.id} {...link} />
            ))}
          </dd>
        </div>
      )
    );
  });
}

function Problems({ workspace, page }: { workspace: WorkspaceId; page: SpecPage }) {
  return page.problems.map((problem) => (
    <Notice
      key={`${problem.path}${problem.line}${problem.message}`}
      tone={problem.severity}
      message={`${problem.path === page.spec.path ? text.line(problem.line) : `${problem.path}:${problem.line}`}: ${problem.message}`}
    >
      <Button
        icon={Sparkles}
        onClick={() => sendToAgent(workspace, text.fixPrompt([problem])).catch(reportFailure)}
      >
        {text.fix}
      </Button>
    </Notice>
  ));
}

function Freshness({ workspace, path }: InWorkspace & { path: RelPath }) {
  const { drifted = [], confirmed = [] } = useSpecReview(workspace.id).data ?? {};
  const notes = (drifts: Drift[], isConfirmed: boolean) =>
    drifts
      .filter((drift) => drift.path === path)
      .flatMap((drift) =>
        (drift.claims.length > 0 && drift.loosened.length === 0 ? drift.claims : [undefined]).map(
          (claim) => (
            <DriftNote
              key={(claim ?? drift).mark}
              workspace={workspace.id}
              drift={drift}
              claim={claim}
              confirmed={isConfirmed}
            />
          ),
        ),
      );
  const own = confirmed.find((drift) => drift.path === path);
  return (
    <>
      {notes(drifted, false)}
      {notes(confirmed, true)}
      {own && (
        <p className={styles.aside}>
          {workspace.kind === "default" ? text.confirmedInFolder(own.id) : text.confirmedMessage}
        </p>
      )}
    </>
  );
}

const CLAIM_MARKS: Record<ShownClaim["state"], Omit<Mark, "word">> = {
  fresh: { icon: CircleCheck, tone: "good" },
  drifted: { icon: TriangleAlert, tone: "warning" },
  confirmed: { icon: Check },
  unresolved: { icon: Unlink, tone: "warning" },
};

function Claims({
  workspace,
  page: { claims, rules },
}: {
  workspace: WorkspaceId;
  page: SpecPage;
}) {
  if (claims.length + rules.length === 0) return null;
  return (
    <ul className={styles.claims} aria-label={text.claimsAndRules}>
      {claims.map(({ line, text: words, file, name, lines, state }) => (
        <li key={`${line} ${file}#${name}`}>
          <MarkView {...CLAIM_MARKS[state]} word={text.claimStates[state]} />
          <span>{words}</span>
          <button
            type="button"
            className={styles.target}
            title={file}
            onClick={() => features.showFile(workspace, file, lines?.[0])}
          >
            <bdi>{name}</bdi>
          </button>
        </li>
      ))}
      {rules.map(({ pattern, because }) => (
        <li key={pattern + because}>
          <MarkView icon={Ban} word={text.rule} />
          <span>{because}</span>
          <code>{pattern}</code>
        </li>
      ))}
    </ul>
  );
}

function Governed({ workspace, page }: { workspace: WorkspaceId; page: SpecPage }) {
  const { governed, governedCount, globs } = page;
  if (governedCount === 0)
    return page.claims.length === 0 && <p className={styles.aside}>{text.governsNothing}</p>;
  return (
    <details className={styles.governed} open={governedCount <= 12}>
      <summary>
        {text.governs(governedCount)} <code>{globs.join("  ")}</code>
      </summary>
      {governed.map((file) => (
        <button key={file} type="button" onClick={() => features.showFile(workspace, file)}>
          <bdi>{file}</bdi>
        </button>
      ))}
      {governedCount > governed.length && (
        <p className={styles.aside}>{text.more(governedCount - governed.length)}</p>
      )}
    </details>
  );
}
