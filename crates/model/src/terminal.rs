//! What a terminal shows, and what a person does to it. Rows and columns count from 0.

use crate::{apply, record, tagged, word};

/// The rows that changed since the last frame, and all else that is on show.
#[apply(record!)]
pub struct Frame {
    pub cols: u16,
    pub rows: u16,
    pub changed: Vec<ScreenRow>,
    pub cursor: ScreenCursor,
    pub highlights: Vec<CellSpan>,
    /// Lines above the screen.
    pub history: u32,
    /// How far the view is scrolled up into them.
    pub scrolled: u32,
    /// Whether the program has asked for the mouse.
    pub mouse: bool,
    /// Whether something is selected, if perhaps out of view.
    pub selected: bool,
}

#[apply(record!)]
pub struct ScreenRow {
    pub row: u16,
    /// The row's text, without the blank cells at its end.
    pub runs: Vec<StyledRun>,
}

/// ASCII text in one style, or a single other character with its combining marks.
#[apply(record!)]
#[ts(optional_fields)]
pub struct StyledRun {
    pub text: String,
    pub cells: u16,
    /// The text's colour: `#rrggbb`, or one of the theme's: `red`, `bright-red`, `foreground`,
    /// `background` and so on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ink: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paper: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub underline_ink: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub styles: Option<Vec<CellStyle>>,
}

#[apply(word!)]
pub enum CellStyle {
    Bold,
    Dim,
    Italic,
    Hidden,
    Strike,
    Underline,
    Double,
    Curly,
    Dotted,
    Dashed,
    Link,
}

#[apply(record!)]
pub struct ScreenCursor {
    /// The cursor's row, which is past the last when the view is scrolled away from it.
    pub row: u32,
    pub col: u16,
    pub cells: u16,
    pub shape: CursorShape,
    pub blinks: bool,
}

#[apply(word!)]
pub enum CursorShape {
    Block,
    Underline,
    Bar,
    Hidden,
}

/// Cells next to each other in a row on show.
#[apply(record!)]
pub struct CellSpan {
    pub row: u16,
    pub col: u16,
    pub cells: u16,
    pub purpose: HighlightPurpose,
}

#[apply(word!)]
pub enum HighlightPurpose {
    Selection,
    Match,
    Link,
}

#[apply(record!)]
#[derive(Copy, Default)]
pub struct Modifiers {
    pub shift: bool,
    pub alt: bool,
    pub ctrl: bool,
}

/// The pointer's position, in cells from the top left corner, with fractions. It may lie outside
/// the screen.
#[apply(record!)]
#[derive(Copy)]
pub struct Pointer {
    pub x: f32,
    pub y: f32,
    pub held: Modifiers,
}

#[apply(word!)]
pub enum MouseButton {
    Left,
    Middle,
    Right,
}

/// Something that a person does to a terminal. The terminal's modes decide what the program gets of
/// it.
#[apply(tagged!)]
pub enum TerminalInput {
    /// A key press. `key` is as a browser names it: `ArrowUp`, `F5`, `c`.
    Key {
        key: String,
        held: Modifiers,
    },
    Text {
        text: String,
    },
    Paste {
        text: String,
    },
    /// A mouse button goes down. `clicks` is 2 for a double click.
    Press {
        at: Pointer,
        button: MouseButton,
        clicks: u32,
    },
    Move {
        at: Pointer,
    },
    Release {
        at: Pointer,
    },
    /// The wheel turns. Upwards is negative.
    Wheel {
        at: Pointer,
        lines: i16,
    },
    Focus {
        focused: bool,
    },
    Resize {
        cols: u16,
        rows: u16,
    },
    ScrollTo {
        scrolled: u32,
    },
    SelectAll,
    /// Forgets everything above the cursor's line.
    Clear,
    /// What to answer a program that asks: 16 colours, the text and the background, as `#rrggbb`.
    Theme {
        colours: Vec<String>,
    },
}

#[apply(word!)]
pub enum FindStep {
    /// The query changed.
    Stay,
    Older,
    Newer,
}

#[apply(record!)]
#[derive(Default)]
pub struct TerminalMatches {
    pub count: u32,
    /// Which is selected, from 1 at the oldest; 0 if there is none.
    pub current: u32,
}
