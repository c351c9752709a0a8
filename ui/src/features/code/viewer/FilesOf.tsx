import { useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import { perform } from "../../../base/feedback/toasts";
import { elementOf, useCodeSurface } from "../../../extension/codeSurfaces";
import { FileContext } from "../../../extension/views/markdown/Markdown";
import { call } from "../../../host/client/calls";
import { queries } from "../../../host/client/queries";
import type { AtPath, RelPath, WorkspaceId } from "../../../host/generated";
import { inCentre, moveTab, visits } from "../../../model/layout";
import { revealFolder } from "../folders/open";
import { addressOf } from "./ImageView";
import { text } from "./messages";
import { fileAt } from "./queries";
import { fileToShow, showFile } from "./showFile";
import styles from "./viewer.module.css";

/** Lets the Markdown inside it link to a workspace's files, show its images and lead to its names. */
export function FilesOf({ workspace, children }: { workspace: WorkspaceId; children: ReactNode }) {
  const files = useMemo(
    () => ({
      follow: (path: RelPath, anchor: string | null) =>
        perform(() => follow({ workspace, path }, anchor)),
      picture: (path: RelPath, alt: string) => <Picture at={{ workspace, path }} alt={alt} />,
    }),
    [workspace],
  );
  const cameFrom = useRef<ReturnType<typeof visits.get>[number]>(undefined);
  const surface = useCodeSurface({
    nameAt(node) {
      if (!elementOf(node)?.closest("code, pre")) return undefined;
      cameFrom.current = visits.get(workspace).find(({ group }) => inCentre(group));
      return { workspace };
    },
    back: () =>
      cameFrom.current && moveTab(workspace, cameFrom.current.tab, cameFrom.current.group),
  });
  return (
    <div ref={surface} style={{ display: "contents" }}>
      <FileContext value={files}>{children}</FileContext>
    </div>
  );
}

async function follow(at: AtPath, anchor: string | null): Promise<void> {
  const { workspace } = at;
  let { path } = at;
  const { kind } = await queries.fetchQuery(fileToShow(at));
  if (kind === "folder") return revealFolder(workspace, path);
  // An answer often gives only the end of a path.
  if (kind === "missing") {
    const { paths } = await call("search.files", { workspace, query: path }, true);
    path = paths.find((it) => it.endsWith(`/${at.path}`)) ?? path;
  }
  const [, number, column = 1] = anchor?.match(/^L(\d+)(?:C(\d+))?/) ?? [];
  const line = anchor && (number ?? (await claimedLine(at, anchor)));
  const columns: [number, number] = [Number(column) - 1, Number(column) - 1];
  showFile(
    workspace,
    path,
    line ? { line: Number(line), columns } : anchor ? { anchor } : undefined,
  );
}

function Picture({ at, alt }: { at: AtPath; alt: string }) {
  const { data, isPending } = useQuery(fileAt(at));
  const address = useMemo(() => data && addressOf(at.path, data), [at.path, data]);
  if (address) return <img src={address} alt={alt} />;
  return (
    !isPending && (
      <span className={styles.noPicture}>
        <ImageOff aria-hidden />
        {text.noPicture(alt || at.path)}
      </span>
    )
  );
}

/** Where the symbol or test begins that a spec's link names. */
async function claimedLine(at: AtPath, name: string): Promise<number | undefined> {
  const specs = await call("spec.ofFile", at, true).catch(() => undefined);
  return specs?.claims.find((claim) => claim.name === name)?.lines?.[0];
}
