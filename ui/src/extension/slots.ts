// The places that a feature can add to. It lists its additions in a `contribution.ts`.

import type { LucideIcon } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import type { Failure } from "../base/feedback/failure";
import type {
  AtEntry,
  AtPath,
  ChatId,
  ChatSettings,
  ChatSummary,
  ErrorCode,
  FileChange,
  Node,
  Project,
  ProjectId,
  Receipt,
  Workspace,
  WorkspaceId,
} from "../host/generated";
import type { Region } from "../model/layout";
import type { Place } from "../model/place";

export interface InWorkspace {
  workspace: Workspace;
}

interface Listed {
  id: string;
  /** Lower comes first. */
  order: number;
}

/** A tab that every workspace has. */
export interface Pane extends Listed {
  region: Region;
  title: string;
  icon?: LucideIcon;
  Badge?: ComponentType<InWorkspace>;
  /** At the end of the tab strip while the pane is shown. */
  Actions?: ComponentType<InWorkspace>;
  View: ComponentType<InWorkspace>;
}

/** A kind of centre tab that `showDocument` opens and the person closes. */
export interface DocumentKind {
  kind: string;
  icon: LucideIcon;
  title(argument: string): string;
  View: ComponentType<InWorkspace & { argument: string }>;
}

export interface SettingsSection extends Listed {
  title: string;
  icon: LucideIcon;
  View: ComponentType;
}

/** A view that one feature shows inside another. */
export interface SlotView<Props> extends Listed {
  View: ComponentType<Props>;
}

export interface Command {
  id: string;
  title: string;
  icon: LucideIcon;
  /** As tinykeys writes them, such as `$mod+Shift+L`. */
  keys?: string;
  /** A selector. The keys then work only while the focus is inside it, and may be bare letters. */
  within?: string;
  /** What it does at this place, or nothing if it does not apply there. */
  at(place: Place): (() => unknown) | false | undefined;
}

export interface PaletteItem {
  id: string;
  label: string;
  /** Shown faintly after the label. */
  detail?: string;
  /** Matched besides the label, and not shown. */
  keywords?: string;
  icon: LucideIcon;
  trailing?: string;
  keys?: string;
  run(): unknown;
}

/** A source's items. `partial` has the palette ask a slow source again. */
type PaletteItems = PaletteItem[] | { items: PaletteItem[]; partial: boolean };

/** A group in the palette, which ranks the items itself. */
export interface PaletteSource extends Listed {
  title: string;
  /** Typed first, it narrows the palette to this source. */
  prefix?: string;
  onlyByPrefix?: boolean;
  /** It is asked once typing pauses, and the others do not wait for it. */
  slow?: boolean;
  /** What to say when it is the only source, and has nothing. */
  empty?: string;
  /** The part of a query that labels must match, if not all of it. */
  matched?(query: string): string;
  items(place: Place, query: string): PaletteItems | Promise<PaletteItems>;
}

export interface ChatControlsProps {
  settings: ChatSettings;
  /** Gets only what changed. */
  onChange(change: ChatSettings): void;
  /** None before the chat is made. */
  chat?: ChatSummary;
}

export interface FailureProps {
  failure: Failure;
  onRetry?(): unknown;
  /** The chat that a fix would change. */
  chat?: ChatId;
  /** The project that a fix would change. */
  project?: ProjectId;
}

/** An error with the buttons that fix it, for the codes that one feature knows. */
export interface FailureView {
  codes: ErrorCode[];
  View: ComponentType<FailureProps>;
}

/** A row of its own in the transcript for each call of one tool. */
export interface ToolRenderer {
  tool: string;
  View: ComponentType<{ chat: ChatId; seq: number; call: string; usual: ReactNode }>;
}

/** What sits under one line of a file, such as its comments. */
export interface LineMark {
  key: string;
  line: number;
  content: ReactNode;
}

export interface LineMarkSource {
  /** A hook. It gives a file's marks, and the way to add one to a range of lines. */
  useMarks(at: AtPath): { marks: LineMark[]; add(line: number, endLine: number): void };
  /** The button that stands for the marks in a view that has no lines. */
  Summary: ComponentType<{ at: AtPath; onClick(): void }>;
}

/** What goes beside the change to some lines of a file. Without lines, it goes above its diff. */
export interface DiffNote {
  key: string;
  lines: [first: number, last: number] | null;
  /** It is left out unless one of its lines has changed. */
  onlyBesideChange?: boolean;
  /** The lines on the old side, for a note on code that is gone. */
  oldLines?: [first: number, last: number] | null;
  content: ReactNode;
}

/** What a feature has to say of a file's lines. Both are hooks. */
export interface LineNoteSource {
  useInFile?(at: AtPath): LineMark[];
  useInDiff(at: AtPath): DiffNote[];
}

/** A row in a list of changed files: a file, or what stands above a group of them. */
export type FileRow<File> = { key: string } & ({ file: File } | { heading: ReactNode });

export interface FileGrouping {
  /** A hook. It puts the files in groups, or gives undefined to leave them as they are. */
  useRows<File extends FileChange>(
    workspace: WorkspaceId,
    files: File[],
  ): FileRow<File>[] | undefined;
  Toggle: ComponentType<{ workspace: WorkspaceId }>;
}

/** Each slot, with the type of what goes in it. */
export interface Slots {
  panes: Pane;
  documents: DocumentKind;
  settings: SettingsSection;
  commands: Command;
  paletteSources: PaletteSource;
  /** At the right of the top bar. */
  topBar: SlotView<InWorkspace>;
  /** Under the top bar: what holds for the whole project or workspace just now. */
  banners: SlotView<{ project: Project; workspace?: Workspace }>;
  /** In a workspace's menu. */
  workspaceActions: SlotView<InWorkspace>;
  /** In the inbox, after the tasks. */
  inboxSections: SlotView<{ projects: Project[]; matches(words: string): boolean }>;
  /** In the inbox, under the project folder's row. */
  folderRows: SlotView<{ project: Project }>;
  /** Always mounted: dialogs, and whatever watches in the background. */
  overlays: SlotView<Place>;
  failureViews: FailureView;

  /** Beside "Start a task". */
  taskStarters: SlotView<{ project: Project; settings: ChatSettings }>;
  /** Right under the prompt box of a project's home. They write into its draft. */
  promptPresets: SlotView<{ project: Project; onChosen(): void }>;
  /** In the row of other ways in, on a project's home. */
  homeLinks: SlotView<{ project: Project }>;
  /** At the end of a project's home. */
  home: SlotView<{ project: Project }>;

  /** Under the text of a prompt box. */
  composerControls: SlotView<ChatControlsProps>;
  /** Beside one of the person's messages. */
  messageActions: SlotView<AtEntry>;
  toolRenderers: ToolRenderer;
  /** In a receipt's header. */
  receiptFacts: SlotView<{ receipt: Receipt }>;
  /** Under a receipt's files. */
  receiptSections: SlotView<{ receipt: Receipt }>;
  /** In a receipt's footer. */
  receiptActions: SlotView<{ receipt: Receipt; seq: number }>;

  /** In the review's toolbar. */
  reviewActions: SlotView<{ workspace: WorkspaceId }>;
  /** Above the review's files. */
  reviewNotes: SlotView<InWorkspace>;
  /** The first one arranges the changed files. */
  fileGroupings: FileGrouping;
  /** In the Land dialog, under the files that would land. */
  landingFiles: SlotView<{ workspace: WorkspaceId }>;
  /** In the Land dialog, among what the landing will meet. */
  landingNotes: SlotView<{ workspace: WorkspaceId }>;

  /** In the header of an open file. */
  fileHeader: SlotView<{ at: AtPath }>;
  /** The first one marks the lines of an open file. */
  lineMarks: LineMarkSource;
  /** Notes on the lines of an open file, and of a diff. */
  lineNotes: LineNoteSource;
  /** A link to a spec in Markdown. */
  specLinks: SlotView<{ id: string; children: ReactNode }>;
  /** After an unticked item of a list in Markdown. */
  todoActions: SlotView<{ item: Node[] }>;
}

export type Contribution = { [Name in keyof Slots]?: Slots[Name][] };
