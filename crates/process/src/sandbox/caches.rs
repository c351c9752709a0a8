//! Package caches of the sandbox's own. The person's cannot be shared: cargo, npx and pip later
//! run what lies there without checking it.

use std::io;
use std::path::{Path, PathBuf};

use super::Policy;
use crate::Environment;

/// Each variable that names a cache, with its folder among the sandbox's caches.
const REDIRECTED: &[(&str, &str)] = &[
    ("BUN_INSTALL_CACHE_DIR", "bun"),
    ("CCACHE_DIR", "ccache"),
    ("COMPOSER_CACHE_DIR", "composer"),
    ("COREPACK_HOME", "corepack"),
    ("DENO_DIR", "deno"),
    ("GOCACHE", "go-build"),
    ("GOMODCACHE", "go/pkg/mod"),
    ("GOPATH", "go"),
    ("NPM_CONFIG_CACHE", "npm"),
    ("NUGET_PACKAGES", "nuget"),
    ("PIP_CACHE_DIR", "pip"),
    ("POETRY_CACHE_DIR", "poetry"),
    ("UV_CACHE_DIR", "uv"),
    ("XDG_CACHE_HOME", "xdg"),
    ("YARN_GLOBAL_FOLDER", "yarn"),
    ("npm_config_cache", "npm"),
];

const CARGO: &str = "cargo";
/// A cargo home without the person's settings. cargo reads `.cargo` in each folder above a
/// workspace, and would take those settings twice.
const CARGO_UNCONFIGURED: &str = "cargo-below-home";
const GRADLE: &str = "gradle";
const PACKAGES: &str = "packages";

/// Browsers that the person has installed are used where they are.
const BROWSERS: [(&str, &str); 2] = [
    ("PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright"),
    ("CYPRESS_CACHE_FOLDER", ".cache/Cypress"),
];

/// The cache folders. Each is writable and its parent is not, so none can be swapped for a link.
pub(super) fn folders(policy: &Policy) -> Vec<PathBuf> {
    let caches = [CARGO, CARGO_UNCONFIGURED, GRADLE, PACKAGES].map(|name| policy.caches.join(name));
    caches.into_iter().chain([policy.temp.clone()]).collect()
}

/// Makes the folders, and points every tool at them.
pub(super) fn redirect(policy: &Policy, environment: Environment) -> io::Result<Environment> {
    folders(policy).iter().try_for_each(std::fs::create_dir_all)?;
    let (home, packages) = (environment.home(), policy.caches.join(PACKAGES));
    let mut set: Vec<(&str, PathBuf)> =
        REDIRECTED.iter().map(|(name, folder)| (*name, packages.join(folder))).collect();
    set.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name, policy.temp.clone())));
    if policy.root.join("pnpm-lock.yaml").exists() {
        // Only for pnpm's projects, since npm warns of settings that it does not know.
        let names = ["npm_config_store_dir", "pnpm_config_store_dir"];
        set.extend(names.map(|name| (name, packages.join("pnpm"))));
    }
    // These two keep their caches beside their settings, which are carried over.
    let theirs = |name, usual| {
        environment.get(name).map(PathBuf::from).or_else(|| Some(home.as_ref()?.join(usual)))
    };
    let carried = |theirs: Option<PathBuf>, own, settings: &[&str]| {
        let own = policy.caches.join(own);
        if let Some(theirs) = theirs {
            settings.iter().for_each(|file| link(&theirs.join(file), &own.join(file)));
        }
        own
    };
    let cargo = theirs("CARGO_HOME", ".cargo");
    let cargo = match policy.root.ancestors().any(|it| Some(it.join(".cargo")) == cargo) {
        true => policy.caches.join(CARGO_UNCONFIGURED),
        false => carried(cargo, CARGO, &["config.toml", "config"]),
    };
    let settings = ["gradle.properties", "init.d", "init.gradle"];
    let gradle = carried(theirs("GRADLE_USER_HOME", ".gradle"), GRADLE, &settings);
    set.extend([("CARGO_HOME", cargo), ("GRADLE_USER_HOME", gradle)]);
    let unset = BROWSERS.into_iter().filter(|(name, _)| environment.get(name).is_none());
    let usual = unset.filter_map(|(name, folder)| Some((name, home.as_ref()?.join(folder))));
    set.extend(usual.filter(|(_, folder)| folder.is_dir()));
    Ok(environment.with(set))
}

/// Makes a symlink. A failure means that it is there, or that another command is making it.
fn link(original: &Path, link: &Path) {
    if link.read_link().ok().as_deref() != original.exists().then_some(original) {
        let _ = std::fs::remove_file(link);
        #[cfg(unix)]
        if original.exists() {
            let _ = std::os::unix::fs::symlink(original, link);
        }
    }
}
