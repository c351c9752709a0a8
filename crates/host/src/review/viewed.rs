//! Viewed marks. A mark is of the hunks that were on show, and of nothing else in their file.
//!
//! What was seen is a tree: the base, with all that was marked done to it. Beside that, each mark is
//! noted by name, for the diffs of the past that the tree cannot speak for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use changes::Reading;
use model::{FileChange, RelPath, Result, SnapshotId, Workspace};
use protocol::{AtDiff, MarkViewed, Present, ReviewHunk, Viewed};
use store::LastReviewed;
use syntax::{Run, Runs};

use super::Reviews;
use crate::code::{MAX_FILE_BYTES, is_text, shown_text};
use crate::core::blocking;
use crate::workspace::OpenProject;

/// How the note of a marked hunk begins. Any other note is a version of the file that was seen whole.
const HUNK: &str = "hunk ";

/// A workspace's marks, as they bear on one diff. Its methods block.
pub(super) struct Marks {
    pub(super) open: Arc<OpenProject>,
    notes: HashMap<RelPath, HashSet<String>>,
    present: Present,
    seen: SnapshotId,
    shown: [SnapshotId; 2],
}

/// One version of a file.
#[derive(Default)]
struct Version {
    /// Its mode and the hash of its content. Empty if there is no file.
    name: String,
    mode: u32,
    /// Empty unless it is text.
    text: String,
    has_byte_order_mark: bool,
    has_crlf: bool,
}

impl Version {
    /// What no hunk shows of it: its mode, its byte order mark, and how its lines end.
    fn form(&self) -> (u32, [bool; 3]) {
        (self.mode, [self.has_byte_order_mark, self.has_crlf, self.text.ends_with('\n')])
    }
}

/// A file in each of the trees that bear on its marks.
struct Versions {
    base: Version,
    now: Version,
    seen: Version,
    from: Version,
    to: Version,
    runs: Runs,
}

impl Reviews {
    pub(super) async fn marks(
        &self,
        workspace: &Workspace,
        present: Present,
        shown: [SnapshotId; 2],
    ) -> Result<Marks> {
        let (open, id) =
            (self.workspaces.repository(&workspace.project).await?, workspace.id.clone());
        let notes = self.core.db(move |db| db.viewed(&id)).await?;
        let seen = self.seen(workspace, &present.base).await?.1;
        Ok(Marks { open, notes, present, seen, shown })
    }

    pub(crate) async fn hunks(&self, workspace: Workspace, at: AtDiff) -> Result<Vec<ReviewHunk>> {
        let present = self.present(&workspace, at.present).await?;
        let marks = self.marks(&workspace, present, [at.from, at.to]).await?;
        blocking(move || {
            let versions = marks.versions(&at.path)?;
            let hunk = |(runs, viewed): (&[Run], bool)| {
                let (first, last) = (runs.first()?, runs.last()?);
                let [old, new] = [first.old.start..last.old.end, first.new.start..last.new.end];
                let [old_start, old_lines, new_start, new_lines] =
                    [old.start + 1, old.len(), new.start + 1, new.len()].map(|it| it as u32);
                Some(ReviewHunk { old_start, old_lines, new_start, new_lines, viewed })
            };
            Ok(versions
                .runs
                .hunks()
                .zip(marks.of_hunks(&at.path, &versions))
                .filter_map(hunk)
                .collect())
        })
        .await
    }

    pub(crate) async fn mark_viewed(&self, workspace: Workspace, mark: MarkViewed) -> Result<()> {
        let _alone = self.editing.lock().await;
        let base = match self.workspaces.last_seen(&workspace.id) {
            Some(status) => status.base,
            None => self.present(&workspace, None).await?.base,
        };
        let present =
            Present { base: base.clone(), snapshot: mark.now.unwrap_or(mark.snapshot.clone()) };
        let mut marks = self
            .marks(&workspace, present, [mark.from.unwrap_or(base.clone()), mark.snapshot])
            .await?;
        let id = workspace.id.clone();
        self.core
            .db(move |db| {
                for path in &mark.paths {
                    let (versions, mut hunks) = (marks.versions(path)?, mark.hunks.clone());
                    if mark.viewed && mark.ignore_whitespace == Some(true) {
                        hunks = versions.shown_without_whitespace(hunks);
                    }
                    marks.set(path, &versions, hunks.as_deref(), mark.viewed)?;
                }
                marks.notes.retain(|path, _| mark.paths.contains(path));
                db.set_viewed(&id, &marks.notes)?;
                db.set_looked(&id, &LastReviewed { snapshot: marks.seen, base })
            })
            .await?;
        self.announce(&workspace.id);
        Ok(())
    }
}

impl Marks {
    /// How much of a file is viewed, and how many of its changed lines are not.
    pub(super) fn of_file(&self, change: &FileChange) -> Result<(Viewed, u32)> {
        let all = change.added.saturating_add(change.removed);
        let Some(notes) = self.notes.get(&change.path) else { return Ok((Viewed::No, all)) };
        if self
            .open
            .snapshots
            .versions(&self.shown[1], &[&change.path])?
            .iter()
            .any(|it| notes.contains(it))
        {
            return Ok((Viewed::Yes, 0));
        }
        let versions = self.versions(&change.path)?;
        let (viewed, is_whole) =
            (self.of_hunks(&change.path, &versions), notes.contains(&versions.note(None)));
        let unviewed = versions.runs.hunks().zip(&viewed).filter(|it| !it.1).flat_map(|it| it.0);
        let lines = unviewed.map(|run| (run.old.len() + run.new.len()) as u32).sum();
        let Versions { from, to, .. } = &versions;
        let lines = if from.has_crlf == to.has_crlf { lines } else { all };
        // What no hunk shows is seen only with the whole file.
        let is_plain = self.shown[0] != self.present.base && from.form() == to.form();
        Ok(match lines {
            _ if is_whole => (Viewed::Yes, 0),
            0 if is_plain && !viewed.is_empty() => (Viewed::Yes, 0),
            _ if notes.iter().any(|it| !it.starts_with(HUNK)) => (Viewed::Stale, lines),
            _ if viewed.contains(&true) || versions.seen.name != versions.base.name => {
                (Viewed::Partly, lines)
            }
            _ => (Viewed::No, all),
        })
    }

    fn of_hunks(&self, path: &RelPath, versions: &Versions) -> Vec<bool> {
        let Some(notes) = self.notes.get(path) else {
            return versions.runs.hunks().map(|_| false).collect();
        };
        let is_whole = notes.contains(&versions.to.name) || notes.contains(&versions.note(None));
        let seen = versions.reading().are_seen(versions.runs.hunks());
        (0..)
            .zip(seen)
            .map(|(nth, is_seen)| is_whole || is_seen || notes.contains(&versions.note(Some(nth))))
            .collect()
    }

    /// Marks some of a file's hunks or all that is shown of it, or takes those marks off.
    fn set(
        &mut self,
        path: &RelPath,
        versions: &Versions,
        hunks: Option<&[u32]>,
        viewed: bool,
    ) -> Result<()> {
        if hunks.is_some_and(<[u32]>::is_empty) {
            return Ok(());
        }
        let is_chosen = |nth: u32| hunks.is_none_or(|it| it.contains(&nth));
        let after = (0..)
            .zip(self.of_hunks(path, versions))
            .map(|(nth, was)| if is_chosen(nth) { viewed } else { was });
        let after: Vec<bool> = after.collect();
        let is_whole =
            if viewed { hunks.is_none() || !after.contains(&false) } else { hunks.is_none() };
        let chosen = (0..).zip(versions.runs.hunks()).filter(|it| is_chosen(it.0));
        let runs: Vec<Run> = chosen.flat_map(|it| it.1).cloned().collect();

        let Versions { base, now, seen, from, to, .. } = versions;
        let (store, [_, shown]) = (&self.open.snapshots, &self.shown);
        let names: Vec<_> = self.earlier_names(path)?.into_iter().chain([path.clone()]).collect();
        let notes = self.notes.entry(path.clone()).or_default();
        let text = if viewed {
            versions.reading().marked(&runs)
        } else {
            versions.reading().unmarked(&runs)
        };
        let starts_from_seen =
            from.name == base.name || from.name == seen.name && !notes.is_empty();
        let is_all = viewed
            && is_whole
            && to.name == now.name
            && (starts_from_seen
                || !runs.is_empty()
                    && text.lines().eq(now.text.lines())
                    && base.form() == now.form());
        if !viewed {
            notes.clear();
        } else if is_whole {
            notes.insert(versions.note(None));
        }
        notes.extend(
            (0..).zip(after).filter(|it| it.1 && !is_whole).map(|it| versions.note(Some(it.0))),
        );
        notes.extend((viewed && is_whole && starts_from_seen || is_all).then(|| to.name.clone()));
        let source = if is_all {
            Some(shown)
        } else {
            Some(&self.present.base).filter(|_| !viewed && is_whole)
        };
        match source {
            // A file and a folder of one name cannot both be there, so such a path goes on showing.
            Some(source) => {
                self.seen =
                    store.with_files_from(&self.seen, source, &names)?.unwrap_or(self.seen.clone())
            }
            None if text.lines().eq(seen.text.lines()) => {}
            None => {
                let mode = [seen.mode, now.mode, 0o100644]
                    .into_iter()
                    .find(|it| *it != 0)
                    .unwrap_or_default();
                self.seen = store.with_file(&self.seen, path, mode, text.as_bytes())?;
            }
        }
        Ok(())
    }

    /// What a renamed file was called in the base, or in what was seen.
    fn earlier_names(&self, path: &RelPath) -> Result<Vec<RelPath>> {
        let names = [&self.present.base, &self.seen].map(|tree| self.name_in(tree, path));
        Ok(names
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .filter(|it| it != path)
            .collect())
    }

    fn name_in(&self, tree: &SnapshotId, path: &RelPath) -> Result<RelPath> {
        let store = &self.open.snapshots;
        let has = |tree| Ok::<_, model::Error>(store.versions(tree, &[path])? != [""]);
        if has(tree)? || !has(&self.shown[1])? {
            return Ok(path.clone());
        }
        let change =
            store.files_between(tree, &self.shown[1])?.into_iter().find(|it| it.path == *path);
        Ok(change.and_then(|it| it.old_path).unwrap_or(path.clone()))
    }

    fn versions(&self, path: &RelPath) -> Result<Versions> {
        let store = &self.open.snapshots;
        let read = |tree: &SnapshotId| -> Result<Version> {
            let path = self.name_in(tree, path)?;
            let Some(file) = store.readable_file(tree, &path, MAX_FILE_BYTES)? else {
                return Ok(Version::default());
            };
            let has_crlf = file.bytes.as_ref().is_some_and(|it| it.contains(&b'\r'));
            let has_byte_order_mark =
                file.bytes.as_ref().is_some_and(|it| it.starts_with("\u{feff}".as_bytes()));
            let text =
                file.bytes.filter(|it| is_text(it)).map(|it| shown_text(&it)).unwrap_or_default();
            Ok(Version {
                name: store.versions(tree, &[&path])?.concat(),
                mode: file.mode,
                text,
                has_byte_order_mark,
                has_crlf,
            })
        };
        let (from, to) = (read(&self.shown[0])?, read(&self.shown[1])?);
        // With no mark, the tree may hold what was only on the screen when a review was submitted.
        let seen =
            read(if self.notes.contains_key(path) { &self.seen } else { &self.present.base })?;
        let (base, now) = (read(&self.present.base)?, read(&self.present.snapshot)?);
        Ok(Versions { runs: Runs::between(&from.text, &to.text), base, now, seen, from, to })
    }
}

impl Versions {
    fn reading(&self) -> Reading<'_> {
        let Self { base, now, seen, from, to, .. } = self;
        Reading {
            base: &base.text,
            now: &now.text,
            seen: &seen.text,
            from: &from.text,
            to: &to.text,
        }
    }

    /// Those of the `chosen` hunks of which nothing is hidden with whitespace. None stands for all.
    fn shown_without_whitespace(&self, chosen: Option<Vec<u32>>) -> Option<Vec<u32>> {
        let [old, new] = [&self.from, &self.to].map(|it| it.text.lines().collect::<Vec<_>>());
        let squeezed = |line: &str| line.split_whitespace().collect::<String>();
        let is_shown = |runs: &[Run]| {
            let removed = runs.iter().flat_map(|it| &old[it.old.clone()]);
            let removed: HashSet<_> = removed.map(|it| squeezed(it)).collect();
            !runs
                .iter()
                .flat_map(|it| &new[it.new.clone()])
                .any(|it| removed.contains(&squeezed(it)))
        };
        let shown: Vec<bool> = self.runs.hunks().map(is_shown).collect();
        if !shown.contains(&false) {
            return chosen;
        }
        let is_meant = |nth: &u32| chosen.as_ref().is_none_or(|it| it.contains(nth));
        Some((0..).zip(shown).filter(|(nth, is)| *is && is_meant(nth)).map(|it| it.0).collect())
    }

    /// What notes a mark on one hunk of this diff, or on all of it.
    fn note(&self, hunk: Option<u32>) -> String {
        format!(
            "{HUNK}{} {} {}",
            hunk.map_or("all".into(), |it| it.to_string()),
            self.from.name,
            self.to.name
        )
    }
}
