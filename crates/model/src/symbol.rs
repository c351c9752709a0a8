use crate::{apply, record, word};

/// A named part of a file, with the named parts inside it.
#[apply(record!)]
pub struct Symbol {
    pub name: String,
    /// What tells it from others of its name: an implementation's trait, a method's receiver.
    pub detail: Option<String>,
    pub kind: SymbolKind,
    /// Its first line, counted from 1, decorators included.
    pub line: u32,
    /// Its last line.
    pub end_line: u32,
    pub children: Vec<Symbol>,
}

#[apply(word!)]
#[derive(PartialOrd, Ord)]
pub enum SymbolKind {
    Function,
    Method,
    /// A class, struct, enum, interface, trait or alias.
    Type,
    Implementation,
    Module,
    /// A constant or variable outside any function.
    Constant,
    /// Of JSON, YAML or TOML.
    Key,
    /// A CSS rule, or an HTML element with an id.
    Rule,
    Heading,
}

impl SymbolKind {
    pub fn is_code(self) -> bool {
        !matches!(self, Self::Key | Self::Rule | Self::Heading)
    }
}
