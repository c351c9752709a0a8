use crate::{Span, apply, tagged, word};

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
    /// `url` is http, https or mailto. An image is shown as a link to it and never loaded.
    Link {
        url: String,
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
    },
    /// `start` is none for bullets.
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

#[apply(word!)]
pub enum Align {
    Left,
    Center,
    Right,
}
