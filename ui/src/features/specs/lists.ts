import type { Drift } from "../../host/generated";

const MAX_FILES_NAMED = 20;

export const someFiles = (files: string[], most = MAX_FILES_NAMED) =>
  [...files.slice(0, most), ...(files.length > most ? ["…"] : [])].join(", ");

/** Each spec's drift as a list for the agent, whatever language the request is in. */
export const driftList = (drifted: Drift[]) =>
  drifted
    .map(({ id, path, files, claims, loosened }) => {
      const lines = [
        ...claims.map(
          ({ line, text, target, movedTo }) =>
            `${path}:${line}: "${text}" (${target}${movedTo ? ` → ${movedTo}` : ""})`,
        ),
        ...loosened,
      ];
      return `- \`${id}\` (${path}): ${someFiles(files)}${lines.map((line) => `\n  - ${line}`).join("")}`;
    })
    .join("\n");
