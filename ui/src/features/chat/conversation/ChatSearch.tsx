import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Command } from "cmdk";
import { useState } from "react";
import { BareDialog } from "../../../base/components/Dialog";
import floating from "../../../base/components/floating.module.css";
import { SearchList } from "../../../base/components/SearchList";
import { locale } from "../../../base/i18n/format";
import { hostQuery } from "../../../host/client/queries";
import type { ChatHit } from "../../../host/generated";
import { showChat, useScrollTarget } from "../../../model/chats";
import { useOverview } from "../../../model/overview";
import { goToWorkspace } from "../../../model/place";
import { titleOf } from "../../../model/status";
import styles from "./dialogs.module.css";
import { text } from "./messages";

export function ChatSearch({ onClose }: { onClose(): void }) {
  const [query, setQuery] = useState("");
  const { data: hits, error } = useQuery({
    ...hostQuery("fixed", "chat.search", { query }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const words = query.split(/\s+/).filter(Boolean);
  return (
    <BareDialog title={text.search} className={styles.search} onClose={onClose}>
      <SearchList
        label={text.search}
        placeholder={text.search}
        empty={error?.message ?? (words.length === 0 ? text.searchHint : undefined)}
        onSearch={setQuery}
      >
        {hits?.map((hit) => (
          <Hit key={`${hit.chat}/${hit.seq}`} hit={hit} words={words} onChosen={onClose} />
        ))}
      </SearchList>
    </BareDialog>
  );
}

function Hit({ hit, words, onChosen }: { hit: ChatHit; words: string[]; onChosen(): void }) {
  const { chats, workspaces, projects } = useOverview();
  const chat = chats[hit.chat];
  const workspace = chat && workspaces[chat.workspace]?.workspace;
  if (!workspace) return null;
  const where = [
    projects[workspace.project]?.name,
    titleOf(workspace) !== chat.title && titleOf(workspace),
    new Date(hit.at).toLocaleDateString(locale, { dateStyle: "medium" }),
  ];
  return (
    <Command.Item
      className={clsx(floating.item, styles.hit)}
      value={`${hit.chat}/${hit.seq}`}
      onSelect={() => {
        onChosen();
        useScrollTarget.setState(hit, true);
        showChat(workspace.id, chat.id);
        goToWorkspace(workspace);
      }}
    >
      <strong className="truncate">{chat.title}</strong>
      <span className="truncate">{where.filter(Boolean).join(" · ")}</span>
      <p>{marked(hit.excerpt, words)}</p>
    </Command.Item>
  );
}

function marked(excerpt: string, words: string[]) {
  if (words.length === 0) return excerpt;
  const any = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const draw = (piece: string, place: number) =>
    place % 2 === 1 ? <mark key={place}>{piece}</mark> : piece;
  return excerpt.split(new RegExp(`(${any})`, "i")).map(draw);
}
