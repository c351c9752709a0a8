use crate::{Image, RelPath, Span, apply, record, tagged, word};

/// Markdown as a tree. It has no node for HTML, so text can never become markup.
#[apply(tagged!)]
pub enum Node {
    Text {
        text: String,
    },
    Code {
        text: String,
    },
    Emphasis {
        children: Vec<Node>,
    },
    Strong {
        children: Vec<Node>,
    },
    Struck {
        children: Vec<Node>,
    },
    /// A link. `url` is http, https or mailto. A remote image is shown as a link to it and never
    /// loaded.
    Link {
        url: String,
        children: Vec<Node>,
    },
    /// A link to a file or folder of the workspace. An anchor such as `L12` or `L12C3` names a place.
    FileLink {
        path: RelPath,
        anchor: Option<String>,
        children: Vec<Node>,
    },
    Picture {
        path: RelPath,
        alt: String,
    },
    /// An image that a notebook holds.
    Image {
        image: Image,
    },
    /// The mark of a footnote, in the text.
    FootnoteMark {
        label: String,
    },
    Footnote {
        label: String,
        children: Vec<Node>,
    },
    /// How many more rows the table before it has.
    LeftOut {
        rows: u32,
    },
    /// `[[id]]` in a spec.
    SpecLink {
        id: String,
        children: Vec<Node>,
    },
    Break,
    Checkbox {
        checked: bool,
    },
    Paragraph {
        children: Vec<Node>,
    },
    Heading {
        level: u8,
        children: Vec<Node>,
    },
    Quote {
        children: Vec<Node>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        alert: Option<Alert>,
    },
    /// A list. `start` is its first number, or None for bullets.
    List {
        start: Option<u32>,
        items: Vec<Vec<Node>>,
    },
    CodeBlock {
        language: String,
        text: String,
        spans: Vec<Span>,
    },
    /// Rows of cells; the first row is the head.
    Table {
        align: Vec<Align>,
        rows: Vec<Vec<Vec<Node>>>,
    },
    Rule,
}

/// A part of a file's Markdown, with the lines that it came from.
#[apply(record!)]
pub struct Passage {
    pub line: u32,
    pub end_line: u32,
    /// What a link to this heading says after `#`.
    pub anchor: Option<String>,
    pub node: Node,
}

#[apply(word!)]
pub enum Align {
    Left,
    Center,
    Right,
}

/// What a quote that begins with `[!NOTE]` or the like is.
#[apply(word!)]
pub enum Alert {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
}
