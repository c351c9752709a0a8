//! Why a line is there: its commit, and the turn that wrote it. Both are worked out from snapshots, so
//! it is the same for every agent.

use git::Blamed;
use model::{
    Author, CommitId, Entry, Error, RelPath, RequestState, Result, SnapshotId, Step, StepKind,
    Workspace, WorkspaceId,
};
use protocol::{AboutCommit, AboutTurn, AtLine, LineOrigin};
use store::Database;
use syntax::Runs;

use super::{Files, Navigation};

const MAX_PROMPT_CHARS: usize = 2_000;

/// A line of one version of a file, counted from 0.
struct Line {
    path: RelPath,
    text: String,
    at: usize,
}

impl Navigation {
    pub(crate) async fn origin(
        &self,
        workspace: Workspace,
        AtLine { path, line, snapshot, .. }: AtLine,
    ) -> Result<LineOrigin> {
        // This moves the task's start past what the agent has merged.
        self.workspaces.status(&workspace).await?;
        let files = self.files(workspace, snapshot).await?;
        self.core
            .db(move |db| {
                let text = files.require_text(&path)?;
                let length = text.lines().count();
                let at =
                    (line as usize).checked_sub(1).filter(|it| *it < length).ok_or_else(|| {
                        Error::invalid(format!("{path} has no line {line}."))
                            .hint(format!("Its lines run from 1 to {length}."))
                    })?;
                find(db, &files, &Line { path, text, at })
            })
            .await
    }
}

impl Files {
    fn text_at(&self, snapshot: &SnapshotId, path: &RelPath) -> Option<String> {
        Self { snapshot: snapshot.clone(), is_present: false, ..self.clone() }.text(path)
    }

    /// The same line in an earlier snapshot, under the name that its file had there.
    fn line_in(&self, snapshot: &SnapshotId, line: &Line) -> Option<Line> {
        let renamed = || {
            let changes = self.open.snapshots.files_between(snapshot, &self.snapshot).ok()?;
            let path = changes.into_iter().find(|it| it.path == line.path)?.old_path?;
            Some((self.text_at(snapshot, &path)?, path))
        };
        let (text, path) = self
            .text_at(snapshot, &line.path)
            .map(|it| (it, line.path.clone()))
            .or_else(renamed)?;
        Some(Line { at: Runs::between(&text, &line.text).back(line.at)?, path, text })
    }

    fn wrote(&self, step: &Step, line: &Line) -> bool {
        let versions = [&step.before, &step.after]
            .map(|it| self.open.snapshots.versions(it, &[&line.path]).ok());
        let after = || Self { snapshot: step.after.clone(), ..self.clone() };
        let may_have_another_name = versions[1].as_ref().is_some_and(|it| *it == [""]);
        (versions[0] != versions[1] || may_have_another_name)
            && versions[0].is_some()
            && self
                .line_in(&step.after, line)
                .is_some_and(|it| after().line_in(&step.before, &it).is_none())
    }
}

fn find(db: &Database, files: &Files, line: &Line) -> Result<LineOrigin> {
    let (own, mut origin) = (&files.workspace, LineOrigin::default());
    let mut sought = vec![(own.id.clone(), line)];
    let blamed = blame(db, files, line)?;
    match &blamed {
        Some((blamed, there)) => {
            // A turn that merged the base did not write what came with it.
            if is_from_base(db, files, &blamed.commit.id)? {
                sought.clear();
            }
            sought.extend(bringers(db, files, blamed)?.into_iter().map(|it| (it, there)));
            let git::LoggedCommit { id, at, author, subject } = &blamed.commit;
            origin.commit = Some(id.clone());
            origin.about_commit =
                Some(AboutCommit { subject: subject.clone(), author: author.clone(), at: *at });
        }
        None => sought.extend(own.stacked_on.clone().map(|parent| (parent, line))),
    }
    for (workspace, line) in sought {
        let steps = db.steps(&workspace)?.into_iter().rev().filter(|it| it.undone.is_none());
        let Some(step) = steps.into_iter().find(|it| files.wrote(it, line)) else { continue };
        let (chat, seq, mut prompt) = match step.kind {
            StepKind::Turn { chat, seq, prompt } => (chat, Some(seq), prompt),
            StepKind::Merge { chat, title: words } | StepKind::Job { chat, command: words } => {
                (chat, None, words)
            }
            _ => break,
        };
        // Its chat may have been deleted.
        let Ok(log) = db.log(&chat) else { break };
        let mut earlier =
            log.into_iter().rev().filter(|it| seq.map_or(it.at <= step.at, |seq| it.seq < seq));
        let message = earlier.find_map(|it| match it.entry {
            Entry::User(message) if message.author != Author::Signalbox => {
                Some((it.seq, message.text))
            }
            _ => None,
        });
        let Some((seq, text)) = message.or(seq.map(|seq| (seq, std::mem::take(&mut prompt))))
        else {
            break;
        };
        origin.turn = Some(AboutTurn {
            workspace,
            seq,
            prompt: text.chars().take(MAX_PROMPT_CHARS).collect(),
            at: step.at,
        });
        origin.chat = Some(chat);
        break;
    }
    Ok(origin)
}

fn is_from_base(db: &Database, files: &Files, commit: &CommitId) -> Result<bool> {
    let Some(start) = db.start(&files.workspace.id)? else { return Ok(false) };
    Ok(!files.open.snapshots.came_with(commit, [&start.commit, commit])?)
}

/// The commit that brought a line, and the line as it is there. None if it is not committed.
fn blame(db: &Database, files: &Files, line: &Line) -> Result<Option<(Blamed, Line)>> {
    let (store, checkout) = (&files.open.snapshots, files.open.checkout(&files.workspace)?);
    // A line that the task has removed is still in its start.
    let start = db.start(&files.workspace.id)?.map(|it| it.commit);
    for commit in checkout.commit("HEAD")?.into_iter().chain(start) {
        let Some(there) = files.line_in(&store.tree_of(Some(&commit))?, line) else { continue };
        let blamed = checkout.blame(&commit, &there.path, there.at as u32 + 1)?;
        let Some(blamed) = blamed.filter(|it| !it.is_provisional) else { continue };
        let text = files
            .text_at(&store.tree_of(Some(&blamed.commit.id))?, &blamed.path)
            .unwrap_or_default();
        let there =
            Line { path: blamed.path.clone(), text, at: (blamed.line as usize).saturating_sub(1) };
        return Ok(Some((blamed, there)));
    }
    Ok(None)
}

/// The tasks from which a commit may have come: by a landing, or by a merged pull request.
fn bringers(
    db: &Database,
    files: &Files,
    Blamed { commit, .. }: &Blamed,
) -> Result<Vec<WorkspaceId>> {
    let (store, mut landed, mut merged) = (&files.open.snapshots, Vec::new(), Vec::new());
    for workspace in db.workspaces(&files.workspace.project)?.into_iter().rev() {
        let ranges: Vec<_> =
            db.landings(&workspace.id)?.into_iter().filter_map(|it| it.landed).collect();
        if ranges.iter().any(|it| it.commit == commit.id) {
            return Ok(vec![workspace.id]);
        }
        if db
            .pull_request(&workspace.id)?
            .is_some_and(|it| it.request.state == RequestState::Merged)
            && workspace.created_at <= commit.at + 1_000
        {
            merged.push(workspace.id.clone());
        }
        landed.extend(
            ranges
                .into_iter()
                .filter(|_| workspace.created_at <= commit.at + 1_000)
                .map(|it| (workspace.id.clone(), it)),
        );
    }
    // A commit that was reworded has the same tree.
    let tree = store.tree_of(Some(&commit.id))?;
    let kept = landed.into_iter().find(|(_, it)| {
        store.came_with(&commit.id, [it.under.as_ref().unwrap_or(&it.parent), &it.commit])
            == Ok(true)
            || store.tree_of(Some(&it.commit)).is_ok_and(|it| it == tree)
    });
    Ok(kept.map_or(merged, |(workspace, _)| vec![workspace]))
}
