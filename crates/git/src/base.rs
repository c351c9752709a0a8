//! Finding a task's base by its name, which may since have been renamed or deleted.

use std::collections::BTreeSet;

use model::{CommitId, Result};

use crate::Repository;

/// A task's base branch in its current state.
#[derive(Clone, PartialEq)]
pub(crate) struct Base {
    /// The branch's name, or None for the project folder's detached HEAD.
    pub(crate) branch: Option<String>,
    /// The branch's latest commit, or None if there is no such local branch.
    pub(crate) tip: Option<CommitId>,
    /// Each remote's branch of that name, and the one that it tracks: full name and tip.
    pub(crate) upstreams: Vec<(String, CommitId)>,
}

impl Base {
    pub(crate) fn reference(&self) -> String {
        reference(self.branch.as_deref())
    }

    pub(crate) fn upstream_tips(&self) -> impl Iterator<Item = &CommitId> + Clone {
        self.upstreams.iter().map(|(_, tip)| tip)
    }
}

/// The full name of a branch; without one, a detached HEAD.
pub(crate) fn reference(branch: Option<&str>) -> String {
    branch.map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"))
}

struct Ref {
    name: String,
    tip: CommitId,
    upstream: String,
}

impl Repository {
    /// Finds the base called `name`, or else whatever the project folder is on. A remote branch
    /// stands for the local one of its name.
    pub(crate) fn base(&self, name: Option<&str>) -> Result<Base> {
        let name = match name {
            Some(name) => name.to_owned(),
            None => match self.folder.branch()? {
                Some(branch) => branch,
                None => {
                    let tip = self.folder.commit("HEAD")?;
                    return Ok(Base { branch: None, tip, upstreams: Vec::new() });
                }
            },
        };
        let (local, remote) = (reference(Some(&name)), format!("refs/remotes/{name}"));
        let mut refs = self.refs(&[&local, &remote, &format!("refs/remotes/*/{name}")])?;
        let own = refs.iter().find(|it| it.name == local);
        let (tip, tracked) = own.map(|it| (it.tip.clone(), it.upstream.clone())).unzip();
        if tip.is_none() {
            let is_remote = refs.iter().any(|it| it.name == remote);
            let other = match name.split_once('/') {
                Some((_, branch)) if is_remote => Some(branch.to_owned()),
                _ => self.renamed(&name)?,
            };
            if let Some(other) = other {
                return self.base(Some(&other));
            }
        }
        let tracked = tracked.filter(|it| it.starts_with("refs/remotes/"));
        if let Some(tracked) = tracked.as_ref().filter(|it| refs.iter().all(|r| r.name != **it)) {
            refs.extend(self.refs(&[tracked])?);
        }
        let namesake = |full: &str| {
            let parts = full.strip_prefix("refs/remotes/").and_then(|it| it.split_once('/'));
            parts.is_some_and(|(_, branch)| branch == name)
        };
        refs.retain(|it| namesake(&it.name) || Some(&it.name) == tracked.as_ref());
        let upstreams = refs.into_iter().map(|it| (it.name, it.tip)).collect();
        Ok(Base { branch: Some(name), tip, upstreams })
    }

    /// What a branch that is gone is called now, if it was renamed and its reflog still says so.
    pub fn renamed(&self, old: &str) -> Result<Option<String>> {
        let call = self.folder.call(&["log", "--walk-reflogs", "--branches", "--format=%gD", "-F"]);
        let call = call.arg(format!("--grep-reflog=renamed refs/heads/{old} to "));
        let listed = call.arg("--no-show-signature").attempt()?.text();
        let names = listed.lines().filter_map(|line| Some(line.rsplit_once("@{")?.0));
        let names: BTreeSet<_> = names.map(|it| it.trim_start_matches("refs/heads/")).collect();
        // A copy of a branch has its reflog too.
        let only = names.first().filter(|name| names.len() == 1 && **name != old);
        Ok(only.map(|name| (*name).to_owned()))
    }

    /// The local branch that a base's name stands for now, if there is one to land on.
    pub fn base_branch(&self, name: &str) -> Result<Option<String>> {
        let base = self.base(Some(name))?;
        Ok(base.branch.filter(|_| base.tip.is_some() || !base.upstreams.is_empty()))
    }

    /// A local branch's latest commit, or None if there is no such branch.
    pub fn branch_tip(&self, branch: &str) -> Result<Option<CommitId>> {
        self.folder.commit(&reference(Some(branch)))
    }

    pub fn local_branches(&self) -> Result<BTreeSet<String>> {
        let names = self.refs(&["refs/heads"])?.into_iter().map(|it| it.name);
        Ok(names.filter_map(|name| name.strip_prefix("refs/heads/").map(str::to_owned)).collect())
    }

    fn refs(&self, patterns: &[&str]) -> Result<Vec<Ref>> {
        let list = ["for-each-ref", "--format=%(refname) %(objectname) %(upstream)"];
        let listed = self.folder.call(&list).args(patterns).run("list the branches")?.text();
        let parse = |line: &str| {
            let mut words = line.split(' ').map(str::to_owned);
            let (name, tip) = (words.next()?, CommitId(words.next()?));
            Some(Ref { name, tip, upstream: words.next().unwrap_or_default() })
        };
        Ok(listed.lines().filter_map(parse).collect())
    }
}
