//! What git can say of a pull request, and what becomes of its task once it is merged.

use model::{CommitId, Error, Fact, MarkKind, RelPath, Result, SnapshotId, Start};

use crate::objects::{oid, unreadable};
use crate::target::Target;
use crate::{Journal, SnapshotStore, Worktree, WorktreeStatus};

/// Where forges look for a description's template, in lower case and in order.
const TEMPLATES: [&str; 6] = [
    ".github/pull_request_template.md",
    ".forgejo/pull_request_template.md",
    ".gitea/pull_request_template.md",
    ".gitlab/merge_request_templates/default.md",
    "pull_request_template.md",
    "docs/pull_request_template.md",
];
const MAX_TEMPLATE_BYTES: u64 = 64 << 10;
/// A larger file is shown by no forge, so it takes no comment on a line.
const MAX_DIFFED_BYTES: u64 = 8 << 20;

/// A pull request's change, as its forge shows it.
pub struct Proposal {
    /// The latest commit that it shares with its base.
    pub fork: CommitId,
    /// That commit's files, and the pull request's.
    pub files: [SnapshotId; 2],
}

/// A line that a forge shows in a diff. One that did not change has both numbers.
pub struct DiffLine {
    pub old: Option<u32>,
    pub new: Option<u32>,
}

impl SnapshotStore {
    /// The change of a pull request at `head`, whose base is at `base`.
    pub fn proposal(&self, head: &CommitId, base: &CommitId) -> Result<Proposal> {
        let fork = self.common_ancestor(head, std::slice::from_ref(base))?.ok_or_else(|| {
            Error::invalid("The pull request shares no commit with its base.")
                .hint("If this is a shallow clone, run `git fetch --unshallow`.")
        })?;
        Ok(Proposal { files: [self.tree_of(Some(&fork))?, self.tree_of(Some(head))?], fork })
    }

    /// The start of a workspace that holds someone else's pull request at `head`, for the branch `base`.
    pub fn proposal_start(
        &self,
        proposal: &Proposal,
        head: &CommitId,
        base: &str,
    ) -> Result<Start> {
        let kind = self.kind_in(&self.repository.base(Some(base))?, &proposal.fork)?;
        let mut start = Start::new(proposal.fork.clone(), proposal.files[0].clone(), kind);
        start.note_pushed(head);
        Ok(start)
    }

    /// Whether pushing would add nothing to `head`: it has the task's files, and all of the base that
    /// the task has taken in.
    pub fn is_published(&self, status: &WorktreeStatus, head: &CommitId) -> Result<bool> {
        let marks = status.place()?.1.marks.iter().filter(|mark| mark.kind != MarkKind::Landed);
        Ok(self.tree_of(Some(head)).is_ok_and(|files| files == status.landable)
            && self.between(marks.map(|mark| &mark.commit), [head])?.is_empty())
    }

    /// The lines of one file that a forge shows, and so takes comments on.
    pub fn diff_lines(&self, sides: [(&SnapshotId, &RelPath); 2]) -> Result<Vec<DiffLine>> {
        let [old, new] = sides.map(|(tree, path)| {
            self.file(tree, path, MAX_DIFFED_BYTES)
                .map(|file| file.map_or(Some(Vec::new()), |it| it.bytes))
        });
        let Some((old, new)) = old?.zip(new?) else { return Ok(Vec::new()) };
        let (mut lines, mut options) = (Vec::new(), git2::DiffOptions::new());
        let patch =
            git2::Patch::from_buffers(&old, None, &new, None, Some(options.indent_heuristic(true)));
        let mut note = |_: git2::DiffDelta, _: Option<git2::DiffHunk>, line: git2::DiffLine| {
            if matches!(line.origin(), ' ' | '+' | '-') {
                lines.push(DiffLine { old: line.old_lineno(), new: line.new_lineno() });
            }
            true
        };
        patch.and_then(|mut patch| patch.print(&mut note)).map_err(unreadable)?;
        Ok(lines)
    }

    /// The template for a pull request's description, if these files have one.
    pub fn template(&self, files: &SnapshotId) -> Result<Option<Vec<u8>>> {
        let objects = self.objects()?;
        let root = objects.find_tree(oid(files)?).map_err(unreadable)?;
        let spelling = |wanted: &str| {
            let (mut folder, mut parts) = (Some(root.clone()), Vec::new());
            for part in wanted.split('/') {
                let tree = folder?;
                let entry =
                    tree.iter().find(|it| it.name_bytes().eq_ignore_ascii_case(part.as_bytes()))?;
                parts.push(entry.name_bytes().to_vec());
                folder = objects.find_tree(entry.id()).ok();
            }
            RelPath::from_bytes(&parts.join(&b'/')).ok()
        };
        let Some(path) = TEMPLATES.into_iter().find_map(spelling) else { return Ok(None) };
        Ok(self.file(files, &path, MAX_TEMPLATE_BYTES)?.and_then(|file| file.bytes))
    }

    /// Takes in that a task's pull request was merged at `head`, into a base that is now at `tip`.
    /// What it has done since stays its change.
    pub fn settle_merged(
        &self,
        worktree: &Worktree,
        [head, tip]: [&CommitId; 2],
        journal: &dyn Journal,
    ) -> Result<()> {
        let status = self.status(worktree)?;
        let mut start = status.place()?.1.clone();
        // Others may have added to it on the way, and then the task's last push is what was its own.
        let own = if self.holds(status.heads(), head)? { Some(head) } else { start.pushed.last() };
        if let Some(commit) = own.cloned()
            && self.holds([head], &commit)?
            && self.holds(status.heads(), &commit)?
            && !self.holds(start.marked(), &commit)?
        {
            start = start.moved(commit.clone(), self.tree_of(Some(&commit))?, MarkKind::Landed);
        }
        journal.record(&[Fact::Start(start.clone())], None)?;

        self.follow_remote_base(
            &Worktree { start: Some(start), ..worktree.clone() },
            tip,
            journal,
        )?;
        journal.record(&[Fact::MergedOnForge], None)
    }

    /// Merges into a worktree its base as the remote has it, at `tip`, unless that would conflict.
    pub fn follow_remote_base(
        &self,
        worktree: &Worktree,
        tip: &CommitId,
        journal: &dyn Journal,
    ) -> Result<()> {
        let target =
            Target::for_work(&self.repository, &worktree.checkout, worktree.base.as_deref())?;
        let target = match self.kind_in(&target.base, tip)? {
            MarkKind::Base => target,
            kind => target.at(tip.clone(), kind, &[]),
        };
        self.follow_target(worktree, target, None, journal)
    }
}
