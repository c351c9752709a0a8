//! Filling a worktree's submodules.

use std::path::Path;

use bstr::ByteSlice;
use model::{Error, ErrorCode, RelPath, Result, replace_url_credentials, url_credentials};

use super::{Held, declared};
use crate::Checkout;
use crate::runner::Call;
use crate::settings::{self, Setting, Settings};

const ORIGIN: &str = "remote.origin.url";

/// Checks out each submodule's recorded commit, and returns a sentence for each that failed.
/// Copies under `source` are preferred: they need no network, and hold unpushed commits.
pub(crate) fn populate(checkout: &Checkout, source: &Path) -> Vec<String> {
    populate_with(checkout, source, &SignIns::default(), checkout.is_foreign())
}

/// With `only_copies`, a submodule that `source` lacks stays empty.
fn populate_with(
    checkout: &Checkout,
    source: &Path,
    sign_ins: &SignIns,
    only_copies: bool,
) -> Vec<String> {
    let declared = match declared(checkout) {
        Ok(declared) if declared.is_empty() => return Vec::new(),
        Ok(declared) => declared,
        Err(error) => return vec![error.to_string()],
    };
    let sign_ins = match Settings::read(checkout.call(&settings::LIST)) {
        Ok(settings) => sign_ins.after(&settings),
        Err(error) => return vec![error.to_string()],
    };
    let mut warnings = Vec::new();
    for (name, path) in declared {
        match fill(checkout, &name, &path, &path.under(source), sign_ins.clone(), only_copies) {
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

fn fill(
    checkout: &Checkout,
    name: &str,
    path: &RelPath,
    copy: &Path,
    mut sign_ins: SignIns,
    only_copies: bool,
) -> Result<Vec<String>> {
    let (root, action) = (path.under(&checkout.root), format!("fetch the submodule {path}"));
    let recorded = checkout.call(&["rev-parse", "-q", "--verify"]).arg(format!(":0:{path}"));
    let Some(commit) = recorded.ask(&action)? else { return Ok(Vec::new()) };
    let (has_copy, mut origin) = (copy.join(".git").exists(), None);
    if has_copy {
        let settings = Settings::read(checkout.git.call(copy, &settings::LIST))?;
        (sign_ins, origin) = (sign_ins.after(&settings), settings.get(ORIGIN).cloned());
    } else if only_copies {
        return Ok(vec![format!(
            "The submodule {path} is empty, since the project folder lacks it."
        )]);
    }

    let (is_new, mut cloned) = (matches!(checkout.held_in(&root), Held::Nothing), Ok(()));
    if is_new {
        // In place of `--init`, which would write to the project's config.
        let mut clone = checkout
            .call(&["submodule", "update", "-q", "--"])
            .arg(path.as_bytes().to_os_str_lossy())
            .config(&format!("submodule.{name}.active"), "true");
        if has_copy {
            clone = clone
                .config(&format!("submodule.{name}.url"), copy)
                .config("protocol.file.allow", "always");
        }
        cloned = sign_ins.given_to(clone).run(&action).map(drop);
    }
    let inner = match checkout.held_in(&root) {
        Held::Own(inner) => inner,
        Held::Nothing => return cloned.map(|()| Vec::new()),
        Held::Foreign => {
            let message = format!("The folder of the submodule {path} holds another repository.");
            return Err(Error::new(ErrorCode::Git, message));
        }
    };
    set_origin(&inner, origin.filter(|_| is_new), &action)?;
    // A clone that stopped short may have the right HEAD, and no files.
    if cloned.is_err() || inner.commit("HEAD")?.is_none_or(|head| head.as_str() != commit) {
        fetch(&inner, &commit, has_copy.then_some(copy), &sign_ins, &action)?;
        let switch = inner.call(&["checkout", "-q", "--detach"]).args(is_new.then_some("--force"));
        sign_ins.given_to(switch.arg(&commit)).run(&action)?;
    }
    Ok(populate_with(&inner, copy, &sign_ins, only_copies))
}

/// Gives a submodule the `wanted` address, or leaves it its own. Commands can read its settings, so
/// no password stays in either.
fn set_origin(submodule: &Checkout, wanted: Option<Setting>, action: &str) -> Result<()> {
    let present = Settings::read(submodule.call(&settings::LIST))?.get(ORIGIN).cloned();
    let address = match wanted.as_ref().or(present.as_ref()) {
        Some(it) if it.signs_in() => replace_url_credentials(it.text(), ""),
        Some(it) if wanted.is_some() => it.text().into(),
        _ => return Ok(()),
    };
    submodule.call(&["config", "--", ORIGIN, &address]).run(action).map(drop)
}

/// Gets `commit` from the project folder's copy, or else from the submodule's remote.
fn fetch(
    submodule: &Checkout,
    commit: &str,
    copy: Option<&Path>,
    sign_ins: &SignIns,
    action: &str,
) -> Result<()> {
    let fetch = || sign_ins.given_to(submodule.call(&["fetch", "-q", "--recurse-submodules=no"]));
    if let Some(copy) = copy {
        // The ref marks the commit as one that is kept elsewhere.
        fetch().arg("--no-tags").arg(copy).arg("+HEAD:refs/remotes/project/HEAD").attempt()?;
    }
    // Some servers give only what a branch leads to, so the commit is asked for last.
    for wanted in [None, Some(commit)] {
        if submodule.commit(commit)?.is_none() {
            fetch().arg("origin").args(wanted).run(action)?;
        }
    }
    Ok(())
}

/// Addresses with a password in them, from the project's settings. The first for a host counts.
#[derive(Clone, Default)]
struct SignIns(Vec<String>);

impl SignIns {
    /// These, after those of `settings`.
    fn after(&self, settings: &Settings) -> Self {
        let found = settings.0.iter().filter(|it| it.name() == "url" && it.signs_in());
        Self(found.map(|it| it.text().to_owned()).chain(self.0.iter().cloned()).collect())
    }

    /// Lets one git use each at its own host.
    fn given_to(&self, mut call: Call) -> Call {
        for address in &self.0 {
            let Some(user) = url_credentials(address).into_iter().next() else { continue };
            let host = address[user.end..].split('/').next().unwrap_or_default();
            // git takes the first `=` for the end of the setting's name.
            let (scheme, user) = (&address[..user.start], address[user].replace('=', "%3D"));
            let key = format!("url.{scheme}{user}{host}/.insteadOf");
            call = call.config(&key, format!("{scheme}{host}/"));
        }
        call
    }
}
