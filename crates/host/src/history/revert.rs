//! Taking a file's change, or one hunk of it, out of a workspace.

use git::SnapshotStore;
use model::{
    Authored, Error, Fact, RelPath, Replayed, Result, SnapshotId, StepKind, Workspace, is_binary,
};
use protocol::{HunkRange, Revert};

use super::{History, hunk};
use crate::code::MAX_FILE_BYTES;
use crate::core::blocking;

impl History {
    pub(crate) async fn revert(
        &self,
        workspace: &Workspace,
        Revert { path, old_path, from, to, hunk, line, .. }: Revert,
    ) -> Result<Replayed> {
        let (lease, _writing) =
            (self.workspaces.settled_lease(workspace).await?, self.core.lifetime.defer_quit());
        let now = self.workspaces.changes(workspace).await?;
        let (from, to) = (from.unwrap_or(now.base), to.unwrap_or(now.snapshot));
        let shown = self.workspaces.files_between(workspace, &from, &to).await?;
        let Some(file) = shown.into_iter().find(|file| file.path == path) else {
            return Ok(Replayed::Empty);
        };
        let old_path = old_path.or(file.old_path).unwrap_or_else(|| path.clone());
        let (open, seen, paths) = (
            self.workspaces.repository(&workspace.project).await?,
            to.clone(),
            [old_path, path.clone()],
        );
        let reverted =
            blocking(move || without(&open.snapshots, [&from, &seen], &paths, hunk, line)).await?;

        let planned = match reverted {
            Ok(reverted) => {
                self.plan_replay(workspace, vec![[to, reverted].into()], Vec::new()).await?
            }
            Err(paths) => Err(paths),
        };
        let replay = match planned {
            Ok(replay) => replay,
            Err(paths) => return Ok(Replayed::Conflicts { paths, later_steps: Vec::new() }),
        };
        let mut then = Vec::new();
        if let (false, [with, without]) = (replay.is_empty(), &replay.stages[..]) {
            let kind = StepKind::Revert { path, hunk: hunk.is_some() || line.is_some() };
            let change = Authored::between([without.clone(), with.clone()], 1);
            then.push(Fact::NewStep { kind, change, undone: true });
        }
        let adds_step = !then.is_empty();
        let mut replayed = self.write(&lease, workspace, replay, then, Vec::new()).await?;
        if let (true, Replayed::Applied { steps, .. }) = (adds_step, &mut replayed) {
            let all = self.steps(workspace).await?;
            steps.extend(
                all.iter().rfind(|it| matches!(it.kind, StepKind::Revert { .. })).map(|it| it.id),
            );
        }
        Ok(replayed)
    }
}

/// `to`, less the file's change since `from`; or else the other files that are in the way.
fn without(
    store: &SnapshotStore,
    [from, to]: [&SnapshotId; 2],
    paths @ [old_path, path]: &[RelPath; 2],
    hunk: Option<HunkRange>,
    line: Option<u32>,
) -> Result<Result<SnapshotId, Vec<RelPath>>> {
    let regular = |snapshot, path| {
        let file = store.file(snapshot, path, MAX_FILE_BYTES);
        file.map(|file| file.filter(|blob| blob.mode & 0o170000 == 0o100000))
    };
    // A file that was added or deleted is one hunk, and so is a symlink or a submodule.
    let both = regular(from, old_path)?.zip(regular(to, path)?);
    let Some((old, new)) = both.filter(|_| hunk.is_some() || line.is_some()) else {
        return store.with_files_from(to, from, paths);
    };
    let missing = || {
        Error::not_found(format!("The diff of {path} has no change at those lines."))
            .hint("Look at its changes again, or revert the whole file.")
    };
    let text = |bytes: Option<Vec<u8>>| bytes.filter(|it| !is_binary(it)).ok_or_else(missing);
    let (mode, old, new) = (new.mode, text(old.bytes)?, text(new.bytes)?);
    let hunk = hunk.or_else(|| hunk::at_line(&old, &new, line?));
    let bytes = hunk.and_then(|hunk| hunk::reverted(&old, &new, hunk)).ok_or_else(missing)?;
    store.with_file(to, path, mode, &bytes).map(Ok)
}
