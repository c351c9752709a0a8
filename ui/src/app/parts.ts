// What a folder adds to the window. It default-exports one of these from `contribution.ts`.
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Project, Workspace } from "../protocol/generated";
import type { Region } from "../state/layout";
import type { Place } from "../state/place";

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
  /** At the end of the tab strip while the pane is on show. */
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

export interface Slot<Props> extends Listed {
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
  at(place: Place, all: Required<Contribution>): (() => unknown) | false | undefined;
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

/** `partial` has the palette ask a slow source again. */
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
  items(
    place: Place,
    query: string,
    all: Required<Contribution>,
  ): PaletteItems | Promise<PaletteItems>;
}

export interface Contribution {
  panes?: Pane[];
  documents?: DocumentKind[];
  settings?: SettingsSection[];
  commands?: Command[];
  paletteSources?: PaletteSource[];
  /** At the right of the top bar. */
  topBar?: Slot<InWorkspace>[];
  /** Under the prompt box of a project's home. */
  home?: Slot<{ project: Project }>[];
  /** Always mounted: dialogs, and whatever watches in the background. */
  overlays?: Slot<Place>[];
}
