import clsx from "clsx";
import { FileText, SquareSlash } from "lucide-react";
import { Popover } from "radix-ui";
import floating from "../../../base/components/floating.module.css";
import type { Failure } from "../../../base/feedback/failure";
import { text } from "./messages";
import styles from "./prompt.module.css";
import type { Suggestion } from "./suggestions";
import type { Token } from "./token";

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });
const keepFocus = (event: { preventDefault(): void }) => event.preventDefault();

/**
 * The completions of a token. The focus stays in the text box, which moves through the list by its
 * keys.
 */
export function SuggestionList(props: {
  id: string;
  sign: Token["sign"];
  list: Suggestion[];
  failure: Failure | null;
  active: number;
  onChoose(suggestion: Suggestion): void;
}) {
  const [Icon, label, nothing] =
    props.sign === "@"
      ? [FileText, text.files, text.noFile]
      : [SquareSlash, text.commands, text.noCommand];
  return (
    <Popover.Portal>
      <Popover.Content
        id={props.id}
        role="listbox"
        aria-label={label}
        className={clsx(floating.menu, styles.suggestions)}
        side="top"
        sideOffset={6}
        collisionPadding={8}
        onOpenAutoFocus={keepFocus}
        onCloseAutoFocus={keepFocus}
        onMouseDown={keepFocus}
      >
        {props.list.map((suggestion, index) => (
          <button
            key={suggestion.name}
            id={`${props.id}${index}`}
            ref={index === props.active ? reveal : undefined}
            type="button"
            role="option"
            tabIndex={-1}
            className={floating.item}
            aria-selected={index === props.active}
            data-selected={index === props.active}
            onClick={() => props.onChoose(suggestion)}
          >
            <Icon aria-hidden />
            <strong className="truncate">{suggestion.label}</strong>
            <span className="truncate">{suggestion.detail}</span>
            <span className={floating.trailing}>{suggestion.origin}</span>
          </button>
        ))}
        {props.list.length === 0 && <p>{props.failure?.message ?? nothing}</p>}
      </Popover.Content>
    </Popover.Portal>
  );
}
