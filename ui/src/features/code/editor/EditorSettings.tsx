import { Field, Input } from "../../../base/components/Field";
import { QueryView } from "../../../base/components/QueryView";
import { Select } from "../../../base/components/Select";
import { useHostQuery } from "../../../host/client/queries";
import { text } from "./messages";
import { editorCommand } from "./open";

const FIRST = "first";

export function EditorSettings() {
  const command = editorCommand.useValue();
  return (
    <QueryView query={useHostQuery("preferences", "editor.list", {})}>
      {(found) => {
        const [first] = found;
        const options = [
          { value: FIRST, label: first ? text.first(first.name) : text.none },
          ...found.map(({ name, command }) => ({ value: command, label: name })),
        ];
        if (command && !found.some((editor) => editor.command === command)) {
          options.push({ value: command, label: text.own });
        }
        return (
          <>
            <Field label={text.opensIn} hint={text.opensInHint}>
              {(control) => (
                <Select
                  {...control}
                  value={command || FIRST}
                  options={options}
                  onChange={(value) => editorCommand.set(value === FIRST ? "" : value)}
                />
              )}
            </Field>
            <Field label={text.command} hint={text.commandHint}>
              {(control) => (
                <Input
                  {...control}
                  value={command}
                  placeholder={first?.command ?? "kitty nvim +{line} {file}"}
                  onChange={(event) => editorCommand.set(event.target.value)}
                />
              )}
            </Field>
          </>
        );
      }}
    </QueryView>
  );
}
