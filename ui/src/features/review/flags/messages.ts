import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  flags: "Flags",
  count: (count: number) => counted(count, "flag"),
  kinds: {
    likelySecret: "Likely secret",
    invisibleCharacters: "Invisible characters",
    linkLeadsOut: "Link leads out of the workspace",
    testRemoved: "Test removed",
    testSkipped: "Test skipped",
    testWeakened: "Test asserts less",
    ciChanged: "CI changed",
    hooksChanged: "Hooks or scripts that run by themselves changed",
    instructionsChanged: "Agents' instructions changed",
    newDependency: "New dependency",
    lintSilenced: "Lint silenced",
    signatureChanged: "Signature changed",
  },
  showAll: (count: number) => `Show all ${count}`,
  unread: (files: number) => `${counted(files, "file")} too large or too many to be read for flags`,
  callers: "Callers",
  movedFrom: (place: string) => `Moved here from ${place}`,
  movedTo: (place: string) => `Moved to ${place}`,
  crowded: (files: number, folder: string) =>
    `${counted(files, "new file")} in ${folder} look like packages or a build's output, and would land.`,
  ignore: "Ignore this folder",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
