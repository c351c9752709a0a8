import { CaseSensitive, Regex, WholeWord } from "lucide-react";
import { IconButton } from "./Button";
import { text } from "./messages";

const OPTIONS = [
  ["caseSensitive", CaseSensitive],
  ["wholeWord", WholeWord],
  ["regexp", Regex],
] as const;

export type Matching = Record<(typeof OPTIONS)[number][0], boolean>;

/** The three switches of a text search. */
export function MatchOptions(props: {
  value: Matching;
  onChange(change: Partial<Matching>): void;
}) {
  return OPTIONS.map(([option, icon]) => (
    <IconButton
      key={option}
      icon={icon}
      label={text.matching[option]}
      aria-pressed={props.value[option]}
      onClick={() => props.onChange({ [option]: !props.value[option] })}
    />
  ));
}
