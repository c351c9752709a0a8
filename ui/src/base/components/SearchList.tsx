import { Command, defaultFilter } from "cmdk";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./floating.module.css";
import { type Choice, ChoiceFace } from "./Menu";
import { text } from "./messages";

// An item's value is an id, which must not match what the person types.
const byWords = (_id: string, search: string, words: string[] = []) =>
  defaultFilter(words.join(" "), search);

/** A list of choices that typing narrows. */
export function SearchList(props: {
  label: string;
  placeholder: string;
  /** With this, the caller does the narrowing. */
  onSearch?(query: string): void;
  empty?: string;
  children: ReactNode;
}) {
  return (
    <Command
      label={props.label}
      filter={byWords}
      shouldFilter={!props.onSearch}
      loop
      vimBindings={false}
    >
      <div className={styles.search}>
        <Search aria-hidden />
        <Command.Input placeholder={props.placeholder} onValueChange={props.onSearch} autoFocus />
      </div>
      <Command.List className={styles.results}>
        <Command.Empty className={styles.nothing}>
          {props.empty ?? text.nothingMatches}
        </Command.Empty>
        {props.children}
      </Command.List>
    </Command>
  );
}

export const SearchGroup = Command.Group;

export function SearchItem({ id, also = "", ...choice }: Choice & { id: string; also?: string }) {
  return (
    <Command.Item
      className={styles.item}
      value={id}
      keywords={[choice.label, also]}
      onSelect={choice.onSelect}
    >
      <ChoiceFace {...choice} />
    </Command.Item>
  );
}
