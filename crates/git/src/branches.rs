//! The branches that a workspace can start from.

use model::{Branch, Result};

use crate::Repository;

impl Repository {
    /// The repository's branches, most recently committed to first.
    pub fn branches(&self) -> Result<Vec<Branch>> {
        let format = "--format=%(refname)%00%(symref)%00%(worktreepath)";
        let list = ["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"];
        let branch = |line: &str| {
            let [name, "", folder] = line.split('\0').collect::<Vec<_>>()[..] else { return None };
            let local = name.strip_prefix("refs/heads/");
            Some(Branch {
                name: local.or(name.strip_prefix("refs/remotes/"))?.to_owned(),
                remote: local.is_none(),
                checked_out: dunce::canonicalize(folder).ok().filter(|it| it.to_str().is_some()),
            })
        };
        Ok(self
            .folder
            .call(&list)
            .run("list the branches")?
            .text()
            .lines()
            .filter_map(branch)
            .collect())
    }
}
