//! Parsing TOML so that each fault has its line.

use std::ops::Range;

use model::{Error, ErrorCode, FileProblem, line_at};
use serde::de::DeserializeOwned;
use toml_edit::{Document, Item, TableLike, Value};

use crate::unknown_keys;

/// The text of a TOML file, with the path by which its problems name it.
pub struct Source<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn parse(&self) -> Result<Document<&'a str>, FileProblem> {
        Document::parse(self.text).map_err(|why| self.problem(why.span(), why.message()))
    }

    pub fn deserialize<T: DeserializeOwned>(
        &self,
        document: Document<&str>,
    ) -> Result<T, FileProblem> {
        T::deserialize(toml_edit::de::Deserializer::from(document))
            .map_err(|why| self.problem(why.span(), why.message()))
    }

    /// The keys that would do nothing, each with the one of `keys` that it seems to stand for. The
    /// tables named in `open` have keys of the person's own choosing one level down.
    pub fn unknown_keys(
        &self,
        document: &Document<&str>,
        keys: &[&'static str],
        open: &[&str],
    ) -> Vec<(FileProblem, Option<&'static str>)> {
        let found = unknown_keys::find(document.as_table(), keys, open).into_iter();
        found.map(|key| (self.problem(key.span, &key.message), key.meant)).collect()
    }

    /// A problem at these bytes. It never quotes the line, which might hold a secret.
    pub fn problem(&self, at: Option<Range<usize>>, message: &str) -> FileProblem {
        FileProblem {
            path: self.path.to_owned(),
            line: line_at(self.text, at.map_or(0, |at| at.start)),
            message: format!("{}.", message.trim().trim_end_matches('.').replace('\n', "; ")),
        }
    }
}

/// The error for a problem that keeps its file from being used.
pub fn unusable(FileProblem { path, line, message }: FileProblem) -> Error {
    Error::new(ErrorCode::Config, format!("{path}, line {line}: {message}"))
        .hint("Fix that line. The file is read again at each use.")
}

/// Sets a key, and keeps the comments around its old value.
pub fn set(table: &mut dyn TableLike, name: &str, mut value: Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(name, Item::Value(value))),
    }
}
