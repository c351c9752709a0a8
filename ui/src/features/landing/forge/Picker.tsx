import { useQuery } from "@tanstack/react-query";
import { CircleDot, GitPullRequest } from "lucide-react";
import { useState } from "react";
import { pause } from "../../../base/async/pause";
import { BareDialog } from "../../../base/components/Dialog";
import { MarkView } from "../../../base/components/Mark";
import { SearchItem, SearchList } from "../../../base/components/SearchList";
import { useAction } from "../../../base/components/useAction";
import { FailureNotice } from "../../../extension/FailureNotice";
import { call } from "../../../host/client/calls";
import { hostQuery } from "../../../host/client/queries";
import type { ForgeItem, ProjectId } from "../../../host/generated";
import styles from "./forge.module.css";
import { text } from "./messages";
import { attachIssue, checkOut, pick } from "./picking";

const TYPING_PAUSE = 250;
const NUMBER_OR_ADDRESS = /^([#!]?\d+|https?:\/\/\S+)$/;

const LISTS = {
  issue: { icon: CircleDot, take: attachIssue },
  request: { icon: GitPullRequest, take: checkOut },
};

/** The open issues or pull requests. Any other is reached by its number or its address. */
export function Picker({ project, list }: { project: ProjectId; list: keyof typeof LISTS }) {
  const [typed, setTyped] = useState("");
  const { icon, take } = LISTS[list];
  const named = NUMBER_OR_ADDRESS.test(typed) ? typed : undefined;
  // Issues are many, so the forge searches them.
  const search = (list === "issue" && !named && typed) || undefined;
  const ask =
    list === "issue"
      ? hostQuery("forge", "issue.list", { project, search })
      : hostQuery("forge", "request.list", { project });
  const query = useQuery({
    ...ask,
    async queryFn({ signal }) {
      if (search) await pause(TYPING_PAUSE, signal);
      return list === "issue"
        ? call("issue.list", { project, search }, true)
        : call("request.list", { project }, true);
    },
  });
  const taking = useAction((item: string) => take(project, item).then(() => pick(null)));
  const choose = (item: string) => !taking.isPending && taking.mutate(item);
  const fits = ({ title, author }: ForgeItem) =>
    search || `${title} ${author}`.toLowerCase().includes(typed.toLowerCase());
  const items = named ? [] : (query.data ?? []).filter(fits);
  const failure = taking.error ?? query.error;
  return (
    <BareDialog title={text.lists[list].title} onClose={() => pick(null)}>
      <SearchList
        label={text.lists[list].title}
        placeholder={text.lists[list].placeholder}
        onSearch={(words) => {
          setTyped(words.trim());
          taking.reset();
        }}
        empty={query.isPending ? text.asking : failure ? "" : text.lists[list].none}
      >
        {named && (
          <SearchItem
            id="named"
            icon={icon}
            label={text.open(named)}
            onSelect={() => choose(named)}
          />
        )}
        {items.map(({ number, title, author, url }) => (
          <SearchItem
            key={url}
            id={url}
            icon={icon}
            label={title}
            trailing={`${author} · #${number}`}
            onSelect={() => choose(String(number))}
          />
        ))}
      </SearchList>
      {taking.isPending && (
        <div className={styles.below}>
          <MarkView word={text.asking} />
        </div>
      )}
      {failure && (
        <div className={styles.below}>
          <FailureNotice failure={failure} onRetry={query.error ? query.refetch : undefined} />
        </div>
      )}
    </BareDialog>
  );
}
