//! Printing. A closed pipe, as with `| head`, is no error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use clap::CommandFactory;
use model::{
    Error, FileChange, FileProblem, FileStatus, RelPath, Result, SkipReason, Skipped, SpecRef,
};
use serde::Serialize;

use crate::invocation::Invocation;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const AMBER: Style = AnsiColor::Yellow.on_default();
pub(crate) const RED: Style = AnsiColor::Red.on_default();

/// One line of JSON.
pub(crate) fn json(value: &impl Serialize) {
    let mut out = std::io::stdout().lock();
    serde_json::to_writer(&mut out, value).ok();
    writeln!(out).ok();
}

/// A line of the result. Styles are dropped unless it goes to a terminal.
pub(crate) fn say(line: impl Display) {
    writeln!(anstream::stdout(), "{line}").ok();
}

/// A line of progress or advice, on standard error.
pub(crate) fn note(line: impl Display) {
    writeln!(anstream::stderr(), "{line}").ok();
}

pub(crate) fn warn(warning: impl Display) {
    note(format_args!("{AMBER}warning:{AMBER:#} {}", inert(warning)));
}

pub(crate) fn problem(FileProblem { path, line, message }: &FileProblem) {
    warn(format_args!("{path}:{line}: {message}"));
}

pub(crate) fn skipped(Skipped { path, reason }: &Skipped) {
    let why = match reason {
        SkipReason::TooLarge => "is a new file over 2 MiB",
        SkipReason::NestedRepository => "is a repository of its own",
        SkipReason::Unreadable => "cannot be read",
    };
    warn(format_args!("{path} {why}, so it is in no snapshot."));
}

/// An outcome that names files. Scripts can read `paths` whatever its kind.
pub(crate) fn outcome(
    invocation: &Invocation,
    outcome: &impl Serialize,
    sentence: &str,
    paths: &[RelPath],
) -> Result<()> {
    let mut fields = serde_json::to_value(outcome).map_err(Error::internal)?;
    if let Some(fields) = fields.as_object_mut() {
        fields.entry("paths").or_insert(serde_json::json!(paths));
    }
    invocation.print(&fields, |_| {
        say(sentence);
        paths.iter().for_each(|path| say(format_args!("  {}", inert(path))));
    });
    Ok(())
}

pub(crate) fn size(bytes: u64) -> String {
    let units = [(1u64 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}

pub(crate) fn drifted(SpecRef { id, path, .. }: &SpecRef) {
    warn(format_args!("The spec `{id}` ({path}) has drifted: its code changed without it."));
}

pub(crate) fn complain(error: &Error) {
    note(format_args!("{RED}error:{RED:#} {}", inert(&error.message)));
    if let Some(hint) = &error.hint {
        note(inert(hint));
    }
}

/// Exits with code 2.
pub(crate) fn wrong_usage(message: impl Display) -> ! {
    crate::Arguments::command().error(clap::error::ErrorKind::InvalidValue, message).exit()
}

/// Text from files, names and models, with nothing left that a terminal would obey.
pub(crate) fn inert(text: impl Display) -> String {
    let obeyed = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    text.to_string().replace("\r\n", "\n").replace(obeyed, "\u{FFFD}")
}

pub(crate) fn file_line(file: &FileChange) -> String {
    let letter = match file.status {
        FileStatus::Added => 'A',
        FileStatus::Modified => 'M',
        FileStatus::Deleted => 'D',
        FileStatus::Renamed => 'R',
    };
    let from = file.old_path.as_ref().map(|old| format!("{old} -> ")).unwrap_or_default();
    let size = match file.binary {
        true => format!("{DIM}binary{DIM:#}"),
        false => format!("{GREEN}+{}{GREEN:#} {RED}-{}{RED:#}", file.added, file.removed),
    };
    format!("  {letter} {}  {size}", inert(format_args!("{from}{}", file.path)))
}
