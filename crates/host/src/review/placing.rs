//! Where a comment's code is in a given snapshot.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use model::{
    Anchor, CommentState, Error, Lines, RelPath, Result, Side, SnapshotId, Thread, Workspace,
};
use protocol::{Comment, FileContent, PlaceLines, Present, ShownReply};

use super::Reviews;
use crate::code::{self, MAX_FILE_BYTES, shown_text};
use crate::core::blocking;
use crate::workspace::OpenProject;

const MAX_LINES: u32 = 1000;

/// Finds where comments belong in a snapshot. It reads each file once, however many comments it
/// has.
pub(super) struct Placer {
    pub(super) open: Arc<OpenProject>,
    root: PathBuf,
    present: Present,
    texts: HashMap<(SnapshotId, RelPath), Option<Arc<str>>>,
}

struct Place {
    path: RelPath,
    lines: Lines,
    intact: bool,
}

impl Reviews {
    pub(crate) async fn place_lines(&self, workspace: &Workspace, at: PlaceLines) -> Result<Lines> {
        let now = at.present.snapshot.clone();
        self.with_placer(workspace, at.present, move |placer| {
            let anchor = placer.anchor(at.snapshot, at.path, at.lines)?;
            Ok(placer.find(&anchor, &now).map_or(at.lines, |place| place.lines))
        })
        .await
    }

    pub(super) async fn with_placer<T: Send + 'static>(
        &self,
        workspace: &Workspace,
        present: Present,
        work: impl FnOnce(&mut Placer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (open, root) =
            (self.workspaces.repository(&workspace.project).await?, workspace.path.clone());
        blocking(move || work(&mut Placer { open, root, present, texts: HashMap::new() })).await
    }
}

impl Placer {
    pub(super) fn anchor(
        &mut self,
        snapshot: SnapshotId,
        path: RelPath,
        lines: Lines,
    ) -> Result<Anchor> {
        let text = self.text(&snapshot, &path).ok_or_else(|| {
            Error::not_found(format!("There is no text file {path} to comment on.")).hint(
                "Give a path from the workspace's root. For a deleted file, add `\"side\": \"old\"`.",
            )
        })?;
        let (Lines { line, end_line, .. }, length) = (lines, text.lines().count().max(1));
        if line == 0 || end_line < line || end_line as usize > length {
            let asked = if line == end_line {
                format!("line {line}")
            } else {
                format!("lines {line} to {end_line}")
            };
            return Err(Error::invalid(format!("{path} has no {asked}."))
                .hint(format!("Its lines run from 1 to {length}.")));
        }
        if end_line - line >= MAX_LINES {
            return Err(Error::invalid(format!("A comment can cover {MAX_LINES} lines."))
                .hint("Choose fewer, and name the rest in the comment."));
        }
        let quote = syntax::quote(&text, line as usize - 1..end_line as usize);
        Ok(Anchor { snapshot, path, lines, quote })
    }

    /// Places a comment in the diff of everything.
    pub(super) fn place_now(&mut self, thread: Thread) -> Comment {
        let Present { base, snapshot } = self.present.clone();
        self.place(thread, &base, &snapshot)
    }

    pub(super) fn place(&mut self, thread: Thread, from: &SnapshotId, to: &SnapshotId) -> Comment {
        let Thread { id, anchor, area, text, replies, state, reviewer, forge, .. } = thread;
        let closed = state == CommentState::Closed;
        if !closed {
            self.open.snapshots.renew(&anchor.snapshot);
        }
        let now = self.present.snapshot.clone();
        let (place, outdated) = match anchor.lines.side {
            // These pile up, and are shown in no diff.
            _ if closed => (None, false),
            _ if anchor.lines.line == 0 => (None, false),
            Side::New => {
                let today = self.find(&anchor, &now);
                let outdated = !today.as_ref().is_some_and(|place| place.intact);
                let then = |this: &mut Self| this.find(&anchor, to).filter(|place| place.intact);
                (if *to == now { today } else { then(self) }, outdated)
            }
            // Removed lines cannot change, but they are only in diffs that start before they went.
            Side::Old => {
                let place = self.find(&anchor, from).filter(|place| place.intact);
                let renamed =
                    |place: Place| Place { path: self.renamed(&place.path, from, to), ..place };
                (place.map(renamed), false)
            }
        };
        let reply = |model::CommentReply { by_agent, text, at, forge }| {
            let blocks = match forge {
                Some(_) => syntax::markdown(&text),
                None if by_agent => syntax::answer(&text),
                None => Vec::new(),
            };
            ShownReply { by_agent, text, forge, blocks, at }
        };
        let placed = place.is_some();
        let blocks = if reviewer.is_some() || forge.is_some() {
            syntax::markdown(&text)
        } else {
            Vec::new()
        };
        let (path, Lines { side, line, end_line }) =
            place.map_or((anchor.path, anchor.lines), |place| (place.path, place.lines));
        let (quote, replies) = (anchor.quote, replies.into_iter().map(reply).collect());
        Comment {
            id,
            path,
            side,
            line,
            end_line,
            area,
            placed,
            outdated,
            quote,
            text,
            replies,
            state,
            reviewer,
            forge,
            blocks,
        }
    }

    /// An anchor's place in a snapshot, or None if its file is gone.
    fn find(&mut self, anchor: &Anchor, snapshot: &SnapshotId) -> Option<Place> {
        let path = match self.text(snapshot, &anchor.path) {
            Some(_) => anchor.path.clone(),
            None => self.renamed(&anchor.path, &anchor.snapshot, snapshot),
        };
        let new = self.text(snapshot, &path)?;
        let old = self.kept_text(&anchor.snapshot, &anchor.path);
        if anchor.quote.is_empty() || old.as_ref() == Some(&new) {
            return Some(Place { path, lines: anchor.lines, intact: true });
        }
        let start = anchor.lines.line as usize - 1;
        let found = syntax::follow(old.as_deref(), start, &anchor.quote, &new);
        let (line, end_line) = (found.lines.start as u32 + 1, found.lines.end as u32);
        Some(Place { path, lines: Lines { line, end_line, ..anchor.lines }, intact: found.intact })
    }

    fn renamed(&self, path: &RelPath, from: &SnapshotId, to: &SnapshotId) -> RelPath {
        let files = self.open.snapshots.files_between(from, to).unwrap_or_default();
        let moved = files.into_iter().find(|file| file.old_path.as_ref() == Some(path));
        moved.map_or_else(|| path.clone(), |file| file.path)
    }

    /// A file's text. An ignored or skipped one is in no snapshot, so it comes from the disk.
    fn text(&mut self, snapshot: &SnapshotId, path: &RelPath) -> Option<Arc<str>> {
        let (kept, now) = (self.kept_text(snapshot, path), self.present.snapshot.clone());
        if kept.is_some() || self.kept_text(&now, path).is_some() {
            return kept;
        }
        match code::read(&dunce::canonicalize(&self.root).ok()?, path) {
            Ok(FileContent::Text { text, .. }) => Some(text.into()),
            _ => None,
        }
    }

    /// A file's text in a snapshot, or None, also when that is no longer kept. The quote then has to do.
    fn kept_text(&mut self, snapshot: &SnapshotId, path: &RelPath) -> Option<Arc<str>> {
        let read = || {
            let bytes = self.open.snapshots.file(snapshot, path, MAX_FILE_BYTES).ok()??.bytes?;
            code::is_text(&bytes).then(|| shown_text(&bytes).into())
        };
        self.texts.entry((snapshot.clone(), path.clone())).or_insert_with(read).clone()
    }
}
