import { Command } from "cmdk";
import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { BareDialog } from "../../base/components/Dialog";
import floating from "../../base/components/floating.module.css";
import { Keys } from "../../base/components/Keys";
import { Marked } from "../../base/components/Marked";
import { Spinner } from "../../base/components/Spinner";
import { describeFailure } from "../../base/feedback/describeFailure";
import { perform } from "../../base/feedback/toasts";
import { contributed } from "../../extension/registry";
import type { PaletteItem } from "../../extension/slots";
import { closePalette, openPalette, useTyped } from "../../model/palette";
import type { Place } from "../../model/place";
import { text } from "./messages";
import styles from "./palette.module.css";
import { useSections } from "./useSections";

export function Palette(place: Place) {
  const typed = useTyped();
  return (
    typed !== null && (
      <BareDialog title={text.palette} className={styles.palette} onClose={closePalette}>
        <Choices place={place} typed={typed} />
      </BareDialog>
    )
  );
}

function choose({ run }: PaletteItem) {
  closePalette();
  // The action waits for the palette to let go of the focus, since it may want it.
  setTimeout(() => perform(run));
}

function Choices({ place, typed }: { place: Place; typed: string }) {
  const { only, sections, settled, searching } = useSections(place, typed);
  const items = new Map<string, PaletteItem>(
    sections.flatMap(({ source, items }) => items.map((it) => [keyOf(source, it), it] as const)),
  );
  const [first = ""] = items.keys();
  // The person's own choice lasts until the list starts with something else.
  const [moved, setMoved] = useState({ first, key: first });
  const selected = moved.first === first && items.has(moved.key) ? moved.key : first;

  // Enter can come before the answer to the last letter, and is meant for that answer.
  const [entered, setEntered] = useState(false);
  const enter = useEffectEvent(() => {
    setEntered(false);
    const item = items.get(selected);
    if (item) choose(item);
  });
  useEffect(() => {
    if (entered && settled) enter();
  }, [entered, settled]);
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.nativeEvent.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    setEntered(true);
  }

  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
  }, []);

  const failure = sections.find((section) => section.failure)?.failure;
  return (
    <Command
      label={text.palette}
      shouldFilter={false}
      loop
      vimBindings={false}
      value={selected}
      onValueChange={(key) => setMoved({ first, key })}
      onKeyDown={onKeyDown}
    >
      <div className={floating.search}>
        <Search aria-hidden />
        <Command.Input
          ref={input}
          placeholder={text.placeholder}
          value={typed}
          onValueChange={openPalette}
        />
        {searching && (
          <span className={styles.searching}>
            <Spinner />
          </span>
        )}
      </div>
      <Command.List className={floating.results} label={text.results}>
        {sections.map(
          ({ source, items }) =>
            items.length > 0 && (
              <Command.Group key={source.id} heading={source.title}>
                {items.map(({ icon: Icon, ...item }) => (
                  <Command.Item
                    key={item.id}
                    className={floating.item}
                    value={keyOf(source, item)}
                    onSelect={() => choose({ ...item, icon: Icon })}
                  >
                    <Icon aria-hidden />
                    <span className={styles.label}>
                      <bdi>
                        <Marked text={item.label} marks={item.marks} />
                      </bdi>
                      {item.detail && <bdi>{item.detail}</bdi>}
                    </span>
                    <span className={floating.trailing}>
                      {item.trailing}
                      {item.keys && <Keys keys={item.keys} />}
                    </span>
                  </Command.Item>
                ))}
              </Command.Group>
            ),
        )}
      </Command.List>
      {items.size === 0 && (
        <p className={floating.nothing} role="status">
          {failure
            ? describeFailure(failure).message
            : searching
              ? text.searching
              : (only?.empty ?? text.nothing)}
        </p>
      )}
      <Prefixes onChoose={() => input.current?.focus()} />
    </Command>
  );
}

// cmdk trims a value, and puts it in a selector.
const keyOf = (source: { id: string }, item: { id: string }) =>
  encodeURIComponent(`${source.id}/${item.id}`);

function Prefixes({ onChoose }: { onChoose(): void }) {
  return (
    <footer className={styles.prefixes}>
      {contributed("paletteSources").map(
        ({ id, prefix, title }) =>
          prefix && (
            <button
              key={id}
              type="button"
              tabIndex={-1}
              onClick={() => {
                openPalette(prefix);
                onChoose();
              }}
            >
              <Keys keys={prefix} />
              {title}
            </button>
          ),
      )}
    </footer>
  );
}
