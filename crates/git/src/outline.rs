//! What a person or a model is told about work before it lands.

use bstr::ByteSlice;
use model::{CarriedCommit, ErrorCode, Result, SnapshotId};

use crate::target::Target;
use crate::{SnapshotStore, Worktree, WorktreeStatus};

/// What a landing would involve.
#[derive(Default)]
pub struct LandingOutline {
    /// The branch that it would land on, or None if there is no such branch.
    pub target: Option<String>,
    pub commits: u32,
    pub others_commits: u32,
    pub behind: u32,
    pub carried: Vec<CarriedCommit>,
    pub dropped: u32,
}

impl SnapshotStore {
    pub fn prospect(
        &self,
        worktree: &Worktree,
        status: &WorktreeStatus,
        onto: Option<&str>,
    ) -> Result<LandingOutline> {
        let (_, start) = status.place()?;
        let (own, name) =
            (self.repository.base(worktree.base.as_deref())?, onto.or(worktree.base.as_deref()));
        let target = match Target::find(&self.repository, name) {
            Ok(target) => Some(target),
            Err(error) if error.code == ErrorCode::NotFound => None,
            // It is being rebased, which the landing will say.
            Err(_) => {
                return Ok(LandingOutline {
                    target: Some(name.unwrap_or("HEAD").into()),
                    ..LandingOutline::default()
                });
            }
        };
        let mut commits = self.own_commits(status, start, target.as_ref().map(|it| &it.tip))?;
        commits.retain(|commit| !commit.is_provisional);
        let email = worktree.checkout.identity().map(|(_, email)| email);
        let others = commits.iter().filter(|it| email.as_ref().is_ok_and(|own| !it.is_by(own)));
        let (commits, others_commits) = (commits.len() as u32, others.count() as u32);
        let Some(target) = target else {
            return Ok(LandingOutline { commits, others_commits, ..LandingOutline::default() });
        };
        let new_base = self.new_base(start, &target.tip, &own)?;
        let local = self.not_upstream(&new_base, &target)?;
        let carried = new_base.carried.iter().map(|it| it.carried(!local.contains(&it.id)));
        Ok(LandingOutline {
            target: Some(target.name().to_owned()),
            commits,
            others_commits,
            behind: self.between([&target.tip], status.heads())?.len() as u32,
            carried: carried.collect(),
            dropped: new_base.dropped.len() as u32,
        })
    }

    /// The subjects of the base's latest commits.
    pub fn subjects(&self, status: &WorktreeStatus) -> Result<String> {
        let Some(start) = &status.start else { return Ok(String::new()) };
        let list = ["rev-list", "-8", "--no-merges", "--no-commit-header", "--format=%s"];
        Ok(self
            .repository
            .folder
            .call(&list)
            .arg(start.commit.as_str())
            .run("list commits")?
            .text())
    }

    /// The changes as a list of files and then a patch, cut at `most` bytes.
    pub fn patch(&self, sides: [&SnapshotId; 2], most: usize) -> Result<String> {
        let diff = ["diff-tree", "-M", "--stat", "--stat-count=100", "-p", "--irreversible-delete"];
        let call = self.repository.folder.call(&diff);
        let call = call.args(sides.map(SnapshotId::as_str));
        let mut patch = self.reading(call).run("compare two snapshots")?.stdout;
        patch.truncate(most);
        Ok(patch.to_str_lossy().into_owned())
    }
}
