import { BookText, ChartPie } from "lucide-react";
import { lazily } from "../../base/components/lazily";
import type { Contribution, PaletteSource } from "../../extension/slots";
import { filesOf, hostQuery, queries } from "../../host/client/queries";
import { showPane } from "../../model/layout";
import { AdviceDialog } from "./Advice";
import { SpecsAtLanding, SpecsOfFile, SpecsOfTurn } from "./Elsewhere";
import { GroupToggle, useRowsBySpec } from "./GroupRows";
import { MakeTask, Mention } from "./InProse";
import { text } from "./messages";
import { NotesOnReview, useNotesInDiff, useNotesInFile } from "./Notes";
import { Skills } from "./Skills";
import { DriftBadge, SpecsPane } from "./SpecsPane";
import { SpecView } from "./SpecView";
import { COVERAGE, SPEC, showCoverage, showSpec } from "./showSpec";
import { ApprovalBanner, Checklist } from "./TaskSpec";

const Coverage = lazily(async () => (await import("./Coverage")).Coverage);

/** Every folder's spec has the same name, so that one keeps its folder. */
const title = (path: string) =>
  path
    .split("/")
    .slice(path.endsWith("/SPEC.md") ? -2 : -1)
    .join("/");

const specs: PaletteSource = {
  id: "specs",
  order: 45,
  title: text.specs,
  async items({ workspace }, query) {
    if (!workspace || !query) return [];
    const tree = hostQuery(filesOf(workspace.id), "spec.tree", { workspace: workspace.id });
    // A change of files invalidates it, so it is not read again for each letter.
    const { specs: rows } = await queries.fetchQuery({
      ...tree,
      staleTime: Number.POSITIVE_INFINITY,
    });
    return rows.map(({ path, id, title }) => ({
      id: path,
      label: title,
      detail: path,
      keywords: id ?? undefined,
      icon: BookText,
      run: () => showSpec(workspace.id, path),
    }));
  },
};

export default {
  promptPresets: [{ id: "skills", order: 10, View: Skills }],
  receiptSections: [{ id: "specs", order: 10, View: SpecsOfTurn }],
  landingNotes: [{ id: "specs", order: 10, View: SpecsAtLanding }],
  fileHeader: [{ id: "specs", order: 10, View: SpecsOfFile }],
  fileGroupings: [{ useRows: useRowsBySpec, Toggle: GroupToggle }],
  specLinks: [{ id: "specs", order: 10, View: Mention }],
  todoActions: [{ id: "makeTask", order: 10, View: MakeTask }],
  lineNotes: [{ useInFile: useNotesInFile, useInDiff: useNotesInDiff }],
  reviewNotes: [
    { id: "checklist", order: 20, View: Checklist },
    { id: "specs", order: 30, View: NotesOnReview },
  ],
  banners: [{ id: "taskSpec", order: 40, View: ApprovalBanner }],
  overlays: [{ id: "specAdvice", order: 76, View: AdviceDialog }],
  paletteSources: [specs],
  panes: [
    {
      id: "specs",
      region: "side",
      icon: BookText,
      order: 20,
      title: text.specs,
      Badge: DriftBadge,
      View: SpecsPane,
    },
  ],
  documents: [
    { kind: SPEC, icon: BookText, title, View: SpecView },
    { kind: COVERAGE, icon: ChartPie, title: () => text.coverage, View: Coverage },
  ],
  commands: [
    {
      id: "specs.coverage",
      title: text.showCoverage,
      icon: ChartPie,
      at: ({ workspace }) => workspace && (() => showCoverage(workspace.id)),
    },
    {
      id: "specs.show",
      title: text.show,
      icon: BookText,
      keys: "$mod+Shift+S",
      at: ({ workspace }) => workspace && (() => showPane(workspace.id, "side", "specs")),
    },
  ],
} satisfies Contribution;
