//! Filling a worktree's submodules.

use std::path::Path;

use bstr::ByteSlice;
use model::{Error, RelPath, Result};

use crate::delta::{Delta, GITLINK};
use crate::{Checkout, disk};

/// Checks out each submodule's recorded commit, and returns a sentence for each that failed.
/// Copies under `source` are preferred: they need no network, and hold unpushed commits.
pub(crate) fn populate(checkout: &Checkout, source: &Path) -> Vec<String> {
    let declared = match declared(checkout) {
        Ok(declared) => declared,
        Err(error) => return vec![error.to_string()],
    };
    let mut warnings = Vec::new();
    for (name, path) in declared {
        match fill(checkout, &name, &path, &path.under(source)) {
            Ok(nested) => warnings.extend(nested),
            Err(error) => warnings.push(format!(
                "{} Run `git submodule update --init` in {} to try again.",
                error.message,
                checkout.root.display()
            )),
        }
    }
    warnings
}

/// Refuses a change that points a submodule at a commit which only this worktree has.
pub(crate) fn require_published(
    checkout: &Checkout,
    project: &Path,
    deltas: &[Delta],
) -> Result<()> {
    for Delta { path, new, .. } in deltas {
        let (root, copy) = (path.under(&checkout.root), path.under(project));
        let Some(commit) = new.filter(|it| it.mode == GITLINK && root.join(".git").exists()) else {
            continue;
        };
        let holds = |folder: &Path, refs: &[&str]| -> Result<bool> {
            let list = ["for-each-ref", "--count=1", &format!("--contains={}", commit.object)];
            let listed = checkout.git.call(folder, &list).args(refs).attempt()?;
            Ok(listed.succeeded() && !listed.stdout.is_empty())
        };
        if !(holds(&root, &["refs/remotes", "refs/tags"])?
            || copy.join(".git").exists() && holds(&copy, &[])?)
        {
            return Err(Error::invalid(format!(
                "The submodule {path} is at a commit that only this workspace has."
            ))
            .hint(format!(
                "Nobody else could check it out. Push it from {}, then try again.",
                root.display()
            )));
        }
    }
    Ok(())
}

/// Ties each submodule to its git directory again, which `git worktree repair` does not.
pub(crate) fn repair(checkout: &Checkout) -> Result<()> {
    for (name, path) in declared(checkout)? {
        let (root, modules) = (path.under(&checkout.root), checkout.git_dir.join("modules"));
        let Ok(git_dir) = RelPath::parse(&name).map(|name| name.under(&modules)) else { continue };
        if !git_dir.is_dir() || !root.join(".git").is_file() {
            continue;
        }
        let action = format!("tie the submodule {path} to its repository");
        let link = format!("gitdir: {}\n", git_dir.display());
        disk::replace(&root.join(".git"), link.as_bytes())
            .map_err(|why| Error::io(&action, why))?;
        let set = checkout.call(&["config", "--file"]).arg(git_dir.join("config"));
        set.arg("core.worktree").arg(&root).run(&action)?;
        repair(&Checkout::holding(&checkout.git, &root)?)?;
    }
    Ok(())
}

pub(crate) fn any(checkout: &Checkout) -> bool {
    checkout.root.join(".gitmodules").is_file()
}

fn declared(checkout: &Checkout) -> Result<Vec<(String, RelPath)>> {
    if !any(checkout) {
        return Ok(Vec::new());
    }
    let list = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let listed = checkout.call(&list).ask("read .gitmodules")?.unwrap_or_default();
    let entries = listed.split('\0').filter_map(|entry| {
        let (key, path) = entry.split_once('\n')?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        Some((name.to_owned(), RelPath::from_bytes(path.as_bytes()).ok()?))
    });
    // A sparse checkout leaves some out, and .gitmodules can outlive a submodule.
    Ok(entries.filter(|(_, path)| path.under(&checkout.root).is_dir()).collect())
}

fn fill(checkout: &Checkout, name: &str, path: &RelPath, copy: &Path) -> Result<Vec<String>> {
    let (git, root) = (&checkout.git, path.under(&checkout.root));
    let action = format!("fetch the submodule {path}");
    let has_copy = copy.join(".git").exists();
    let was_there = root.join(".git").exists();
    // In place of `--init`, which would write to the project's config.
    let mut update = checkout
        .call(&["submodule", "update", "-q", "--"])
        .arg(path.as_bytes().to_os_str_lossy())
        .config(&format!("submodule.{name}.active"), "true");
    if has_copy && was_there {
        // Unless a ref leads to the commit, git asks the remote for it.
        let fetch = git.call(&root, &["fetch", "-q", "--no-tags"]).arg(copy);
        fetch.arg("+HEAD:refs/remotes/project/HEAD").attempt()?;
    } else if has_copy {
        update = update
            .config(&format!("submodule.{name}.url"), copy)
            .config("protocol.file.allow", "always");
    }
    let updated = update.run(&action);
    if !root.join(".git").exists() {
        return updated.map(|_| Vec::new());
    }
    if has_copy
        && !was_there
        && let Some(url) = git.call(copy, &["config", "remote.origin.url"]).ask(&action)?
    {
        git.call(&root, &["remote", "set-url", "--", "origin", &url]).run(&action)?;
        // The copy may lack the commit, which its own remote has.
        if updated.is_err() {
            return fill(checkout, name, path, copy);
        }
    }
    updated?;
    Ok(populate(&Checkout::holding(git, &root)?, copy))
}
