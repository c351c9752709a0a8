import { splitPath } from "../../../base/i18n/format";
import { filesOf, useHostQuery } from "../../../host/client/queries";
import type { WorkspaceId } from "../../../host/generated";
import { text } from "./messages";
import type { Token } from "./token";

export interface Suggestion {
  /** What goes into the text, after the sign. */
  name: string;
  label: string;
  detail: string;
  origin?: string;
}

const MAX_SUGGESTIONS = 30;

export function useSuggestions(
  workspace: WorkspaceId,
  token: Token | undefined,
  beginsChat: boolean,
) {
  const { sign, query = "" } = token ?? {};
  const subject = filesOf(workspace);
  const files = useHostQuery(subject, "search.files", { workspace, query }, sign === "@");
  const commands = useHostQuery(subject, "command.list", { workspace }, sign === "/");
  if (sign === "@") {
    const list = files.data?.paths.slice(0, MAX_SUGGESTIONS).map((path): Suggestion => {
      const { folder, name } = splitPath(path);
      return { name: path, label: name, detail: folder };
    });
    return { list, failure: files.error, ready: !files.isPending };
  }
  const place = (name: string) => name.toLowerCase().indexOf(query.toLowerCase());
  const list = commands.data?.commands
    .filter(({ name }) => place(name) >= 0 && !(beginsChat && name === "compact"))
    .sort((a, b) => place(a.name) - place(b.name))
    .map(
      ({ name, argumentHint, description, origin }): Suggestion => ({
        name,
        label: `/${name} ${argumentHint ?? ""}`.trim(),
        detail: description,
        origin: text.origins[origin],
      }),
    );
  return { list, failure: commands.error, ready: !commands.isPending };
}
