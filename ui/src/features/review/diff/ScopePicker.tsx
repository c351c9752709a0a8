import {
  Check,
  ChevronDown,
  Eye,
  FileDiff,
  FilePen,
  GitCommitHorizontal,
  GitCompareArrows,
  ListOrdered,
  MessageSquare,
} from "lucide-react";
import { useState } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import type { Choice } from "../../../base/components/Menu";
import { Popover } from "../../../base/components/Popover";
import { SearchGroup, SearchItem, SearchList } from "../../../base/components/SearchList";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { ReviewScope, WorkspaceId } from "../../../host/generated";
import { useOverview } from "../../../model/overview";
import { type Reader, readerOf, useReader } from "../reading/reader";
import { scope } from "../reading/scope";
import { chooseScope } from "./jump";
import { text } from "./messages";
import styles from "./toolbar.module.css";

const icons = {
  everything: FileDiff,
  sinceLooked: Eye,
  lastTurn: MessageSquare,
  uncommitted: FilePen,
  turn: MessageSquare,
  step: ListOrdered,
  commit: GitCommitHorizontal,
  against: GitCompareArrows,
};

const FIXED_SCOPES = ["everything", "sinceLooked", "lastTurn", "uncommitted"] as const;
const MAX_LISTED = 30;

const short = (commit: string) => (/^[0-9a-f]{40}$/.test(commit) ? commit.slice(0, 7) : commit);

/** The props of one of the review's popovers. When it closes, the review takes the focus back. */
export function usePopover(workspace: WorkspaceId, name: Reader["popover"]) {
  return {
    open: useReader(workspace, ({ popover }) => popover === name),
    onOpenChange: (open: boolean) =>
      readerOf(workspace).setState({ popover: open ? name : undefined }),
    returnTo: () => readerOf(workspace).getState().scroller,
  };
}

const useScopes = (workspace: WorkspaceId, enabled: boolean) =>
  useHostQuery(filesOf(workspace), "review.scopes", { workspace }, enabled);

export function useScopeName(workspace: WorkspaceId): string {
  const chosen = scope.useValue(workspace);
  const { data } = useScopes(workspace, ["turn", "step", "commit"].includes(chosen.kind));
  const rival = useOverview(({ workspaces }) =>
    chosen.kind === "against" ? workspaces[chosen.workspace]?.workspace.name : undefined,
  );
  if (chosen.kind === "against") return text.against(rival ?? "…");
  if (chosen.kind === "turn") {
    const turn = data?.turns.find(({ chat, seq }) => chat === chosen.chat && seq === chosen.seq);
    return text.turn(turn?.prompt ?? "…");
  }
  if (chosen.kind === "step") {
    const step = data?.steps.find(({ number }) => number === chosen.number);
    return text.step(chosen.number, step?.title ?? "…");
  }
  if (chosen.kind !== "commit") return text.scopes[chosen.kind];
  const known = data?.commits.find(({ commit }) => commit.startsWith(chosen.commit));
  return known ? `${short(known.commit)} ${known.subject}` : text.anyCommit(short(chosen.commit));
}

export function ScopePicker({ workspace }: { workspace: WorkspaceId }) {
  const name = useScopeName(workspace);
  const popover = usePopover(workspace, "scope");
  const trigger = (
    <Button className={styles.scope} icon={icons[scope.useValue(workspace).kind]} title={name}>
      <span className="truncate">{name}</span>
      <ChevronDown aria-hidden />
    </Button>
  );
  return (
    <Popover className={styles.scopes} label={text.scope} trigger={trigger} {...popover}>
      <Scopes
        workspace={workspace}
        onChoose={(chosen) => {
          chooseScope(workspace, chosen);
          popover.onOpenChange(false);
        }}
      />
    </Popover>
  );
}

type Option = Pick<Choice, "label" | "trailing"> & { scope: ReviewScope; also?: string };

function Scopes(props: { workspace: WorkspaceId; onChoose(scope: ReviewScope): void }) {
  const [typed, setTyped] = useState("");
  const { data, error, refetch } = useScopes(props.workspace, true);
  const chosen = JSON.stringify(scope.useValue(props.workspace));
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const list = (options: Option[] = []) =>
    options
      .filter(({ label, also }) =>
        words.every((it) => `${label} ${also ?? ""}`.toLowerCase().includes(it)),
      )
      .slice(0, MAX_LISTED)
      .map(({ scope: own, label, trailing }) => {
        const id = JSON.stringify(own);
        return (
          <SearchItem
            key={id}
            id={id}
            icon={icons[own.kind]}
            label={label}
            trailing={id === chosen ? <Check aria-hidden /> : trailing}
            onSelect={() => props.onChoose(own)}
          />
        );
      });
  const steps = list(
    data?.steps.map(({ number, title, files }) => ({
      scope: { kind: "step", number },
      label: text.step(number, title),
      trailing: text.files(files),
    })),
  );
  const turns = list(
    data?.turns.map(({ chat, seq, prompt, files }) => ({
      scope: { kind: "turn", chat, seq },
      label: prompt,
      trailing: text.files(files),
    })),
  );
  const known = list(
    data?.commits.map(({ commit, subject, author }) => ({
      scope: { kind: "commit", commit },
      label: subject,
      also: `${commit} ${author}`,
      trailing: <code>{short(commit)}</code>,
    })),
  );
  const named = typed.trim();
  const commits =
    data && known.length === 0 && words.length === 1
      ? list([{ scope: { kind: "commit", commit: named }, label: text.anyCommit(named) }])
      : known;
  return (
    <SearchList label={text.scope} placeholder={text.scopeSearch} onSearch={setTyped}>
      {list(FIXED_SCOPES.map((kind) => ({ scope: { kind }, label: text.scopes[kind] })))}
      {steps.length > 0 && <SearchGroup heading={text.steps}>{steps}</SearchGroup>}
      {turns.length > 0 && <SearchGroup heading={text.turns}>{turns}</SearchGroup>}
      {commits.length > 0 && <SearchGroup heading={text.commits}>{commits}</SearchGroup>}
      {error && <ErrorNotice failure={error} onRetry={refetch} />}
    </SearchList>
  );
}
