//! One file's diff between two snapshots, with a note for whatever the hunks cannot show.

use git::Blob;
use model::{Error, RelPath, Result, Workspace};
use protocol::{DiffFile, DiffNote, FileDiff};

use crate::files::{BYTE_ORDER_MARK, MAX_FILE_BYTES, is_binary, shown_text};
use crate::{Host, blocking};

impl Host {
    pub(crate) async fn diff_file(
        &self,
        workspace: &Workspace,
        params: DiffFile,
    ) -> Result<FileDiff> {
        let DiffFile { path, mut old_path, from, to, .. } = params;
        let (from, to) = match (from, to) {
            (Some(from), Some(to)) => (from, to),
            (from, to) => {
                let now = self.changes(workspace).await?;
                if from.is_none() && to.is_none() && old_path.is_none() {
                    let change = now.files.into_iter().find(|file| file.path == path);
                    old_path = change.and_then(|file| file.old_path);
                }
                (from.unwrap_or(now.base), to.unwrap_or(now.snapshot))
            }
        };
        let (old, new) = tokio::try_join!(
            self.file_at(workspace, &from, old_path.as_ref().unwrap_or(&path), MAX_FILE_BYTES),
            self.file_at(workspace, &to, &path, MAX_FILE_BYTES),
        )?;
        if old.is_none() && new.is_none() {
            return Err(Error::not_found(format!("Neither side of the diff has a file {path}."))
                .hint("Check the path. Ignored and skipped files are in no snapshot."));
        }
        blocking(move || Ok(compare(&path, old.as_ref(), new.as_ref()))).await
    }
}

fn compare(path: &RelPath, old: Option<&Blob>, new: Option<&Blob>) -> FileDiff {
    let mut diff = FileDiff { hunks: Vec::new(), notes: Vec::new() };
    let both = old.zip(new);
    if let Some((old, new)) = both.filter(|(old, new)| old.mode != new.mode) {
        let (from, to) = (format!("{:o}", old.mode), format!("{:o}", new.mode));
        diff.notes.push(DiffNote::ModeChanged { from, to });
    }

    let [old, new] = [old, new].map(|side| side.map_or(Some(&[][..]), |one| one.bytes.as_deref()));
    match old.zip(new) {
        None => diff.notes.push(DiffNote::TooLarge { limit: MAX_FILE_BYTES }),
        Some((old, new)) if old == new => {}
        Some((old, new)) if is_binary(old) || is_binary(new) => diff.notes.push(DiffNote::Binary),
        Some((old, new)) => {
            diff.hunks = syntax::diff(path, &shown_text(old), &shown_text(new));
            if [old, new].iter().any(|bytes| str::from_utf8(bytes).is_err()) {
                diff.notes.push(DiffNote::NotUtf8);
            }
            if both.is_some() {
                diff.notes.extend(unseen(old, new, diff.hunks.is_empty()));
            }
        }
    }
    diff
}

/// Changes to bytes that no line shows.
fn unseen(old: &[u8], new: &[u8], same_lines: bool) -> impl Iterator<Item = DiffNote> {
    let (before, after) = (carriage_returns(old), carriage_returns(new));
    let kinds = |endings: &[bool]| (endings.contains(&true), endings.contains(&false));
    let endings = if same_lines {
        before.iter().zip(&after).any(|(before, after)| before != after)
    } else {
        !before.is_empty() && !after.is_empty() && kinds(&before) != kinds(&after)
    };
    let flipped = |has: fn(&[u8]) -> bool| (has(old) != has(new)).then(|| has(new));
    let newline = flipped(|bytes| bytes.is_empty() || bytes.ends_with(b"\n"));
    let mark = flipped(|bytes| bytes.starts_with(BYTE_ORDER_MARK));
    [
        endings.then_some(DiffNote::LineEndingsChanged),
        newline.map(|present| DiffNote::FinalNewlineChanged { present }),
        mark.map(|present| DiffNote::ByteOrderMarkChanged { present }),
    ]
    .into_iter()
    .flatten()
}

/// For each line that has an ending, whether it is CRLF.
fn carriage_returns(bytes: &[u8]) -> Vec<bool> {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines.filter(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n")).collect()
}
