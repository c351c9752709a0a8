//! Filling a worktree's submodules.

use std::path::Path;

use bstr::ByteSlice;
use model::{RelPath, Result};

use crate::Checkout;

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
