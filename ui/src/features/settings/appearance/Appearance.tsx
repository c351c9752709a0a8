import { FilePlus, RotateCw } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { CopyButton } from "../../../base/components/CopyButton";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { Field, Input } from "../../../base/components/Field";
import { Select } from "../../../base/components/Select";
import { useAction } from "../../../base/components/useAction";
import { LANGUAGES } from "../../../base/i18n/catalogue";
import { CodeBlock } from "../../../extension/views/markdown/CodeBlock";
import { call } from "../../../host/client/calls";
import { refresh } from "../../../host/client/queries";
import type { Span, Themes } from "../../../host/generated";
import { chooseLanguage, chosenLanguage, LANGUAGE_CHOICES } from "../../../model/language";
import { SIZES, size } from "../../../model/textSize";
import { BUILT_IN, currentColours, font, idOf, theme, useThemes } from "./look";
import { text } from "./messages";
import styles from "./theme.module.css";

const SAMPLE = 'const total = sum(items, "price") * 1.08; // 0O 1lI';
const SAMPLE_SPANS: Span[] = [
  [0, 5, "keyword"],
  [14, 17, "function"],
  [25, 32, "string"],
  [36, 40, "number"],
  [42, 51, "comment"],
];

export const languageName = (choice: (typeof LANGUAGE_CHOICES)[number]) =>
  choice === "system" ? text.themes.system : LANGUAGES[choice];

export function Appearance() {
  const { data: own, error, refetch } = useThemes();
  const chosen = theme.useValue();
  const language = chosenLanguage.useValue();
  const themes = [
    ...BUILT_IN.map((value) => ({ value, label: text.themes[value] })),
    ...(own?.themes ?? []).map((each) => ({ value: idOf(each), label: each.name })),
  ];
  if (!themes.some(({ value }) => value === chosen)) {
    themes.push({ value: chosen, label: text.unreadable(chosen.replace(/^file:/, "")) });
  }
  const languages = LANGUAGE_CHOICES.map((value) => ({ value, label: languageName(value) }));
  return (
    <>
      <div className={styles.pair}>
        <Field label={text.theme} hint={text.themeHint}>
          {(control) => (
            <Select {...control} value={chosen} options={themes} onChange={theme.set} />
          )}
        </Field>
        <Field label={text.language} hint={text.languageHint}>
          {(control) => (
            <Select {...control} value={language} options={languages} onChange={chooseLanguage} />
          )}
        </Field>
      </div>
      <Type kind="text" bundled="Inter" />
      <Type kind="code" bundled="JetBrains Mono" />
      <CodeBlock code={SAMPLE} spans={SAMPLE_SPANS} />
      {error && <ErrorNotice failure={error} onRetry={refetch} />}
      {own && <OwnThemes {...own} />}
    </>
  );
}

function Type({ kind, bundled }: { kind: "text" | "code"; bundled: string }) {
  const [name, pixels] = [font[kind].useValue(), size[kind].useValue()];
  return (
    <div className={styles.pair}>
      <Field label={text.font[kind]} hint={text.fontHint}>
        {(control) => (
          <Input
            {...control}
            value={name}
            maxLength={100}
            placeholder={bundled}
            onChange={(event) => font[kind].set(event.target.value)}
          />
        )}
      </Field>
      <Field label={text.size[kind]}>
        {(control) => (
          <Select
            {...control}
            value={String(pixels)}
            options={SIZES[kind].map((each) => ({ value: String(each), label: text.pixels(each) }))}
            onChange={(each) => size[kind].set(Number(each))}
          />
        )}
      </Field>
    </div>
  );
}

function OwnThemes({ folder, problems, colours }: Themes) {
  const create = useAction(async () => {
    const base = document.documentElement.dataset.theme === "dark" ? "dark" : "light";
    const made = await call("theme.create", { base, colours: currentColours(colours) });
    refresh("preferences");
    theme.set(idOf(made));
    return made;
  });
  const path = create.data?.path ?? folder;
  return (
    <section className={styles.own}>
      <h3>{text.own}</h3>
      <p>{create.data ? text.made : text.ownHint}</p>
      <div>
        <code>{path}</code>
        <CopyButton label={text.copyPath} value={path} />
      </div>
      <div>
        <Button icon={FilePlus} busy={create.isPending} onClick={() => create.mutate()}>
          {text.create}
        </Button>
        <Button icon={RotateCw} onClick={() => refresh("preferences")}>
          {text.reload}
        </Button>
      </div>
      {[create.error ?? [], problems].flat().map((problem) => (
        <ErrorNotice key={problem.message} failure={problem} />
      ))}
    </section>
  );
}
