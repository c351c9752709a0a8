use model::{CellSpan, FindStep, Millis, Pointer, RelPath, TerminalId, TerminalInput};
use model::{apply, record, tagged};

use crate::WorkspaceRef;

#[apply(record!)]
pub struct TerminalTab {
    pub id: TerminalId,
    /// The tab's number, from 1 in each workspace.
    pub number: u32,
    /// What the program calls itself, or else the shell's name.
    pub title: Option<String>,
    /// When its present shell started. After the host restarts it has none until it is used.
    pub started_at: Option<Millis>,
    pub exit_code: Option<u32>,
    /// How often the bell has rung.
    pub bells: u32,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct OpenTerminal {
    pub workspace: WorkspaceRef,
    /// The width in columns; 80 unless given.
    pub cols: Option<u16>,
    /// The height in rows; 24 unless given.
    pub rows: Option<u16>,
}

#[apply(record!)]
pub struct AtTerminal {
    pub terminal: TerminalId,
}

#[apply(record!)]
pub struct WriteTerminal {
    pub terminal: TerminalId,
    /// The text, which reaches the program unchanged. A line break is Enter.
    pub text: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ReadTerminal {
    pub terminal: TerminalId,
    /// Puts the lines above the screen first.
    pub scrollback: Option<bool>,
}

#[apply(record!)]
pub struct TerminalLines {
    /// The text of each row, without the spaces at its end.
    pub lines: Vec<String>,
}

#[apply(record!)]
pub struct TerminalInputs {
    pub terminal: TerminalId,
    pub inputs: Vec<TerminalInput>,
}

#[apply(record!)]
pub struct FramePainted {
    pub terminal: TerminalId,
    pub number: u32,
}

#[apply(record!)]
pub struct TerminalSelection {
    pub text: String,
}

#[apply(record!)]
pub struct FindInTerminal {
    pub terminal: TerminalId,
    /// Plain text. Empty text ends the search.
    pub query: String,
    pub step: FindStep,
}

#[apply(record!)]
pub struct PointInTerminal {
    pub terminal: TerminalId,
    pub at: Pointer,
}

#[apply(record!)]
pub struct TerminalLink {
    pub target: TerminalTarget,
    pub cells: Vec<CellSpan>,
}

#[apply(tagged!)]
pub enum TerminalTarget {
    Url {
        url: String,
    },
    /// A file of the workspace.
    File {
        path: RelPath,
        line: Option<u32>,
    },
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct CloseTerminal {
    pub terminal: TerminalId,
    /// Ends whatever runs in it.
    pub force: Option<bool>,
}

#[apply(tagged!)]
pub enum TerminalClosing {
    Closed,
    /// Nothing was done. `programs` is empty where the system does not tell what runs.
    Busy {
        programs: Vec<String>,
    },
}
