//! Keeps the code's imports as the architecture draws them.

mod crates;
mod host;

use anyhow::{Result, ensure};

use crate::commands::{metadata, root};

pub(crate) fn check() -> Result<()> {
    let mut problems = crates::problems(&metadata()?);
    problems.extend(host::problems(&host::sources(&root().join("crates/host/src"))?)?);
    ensure!(
        problems.is_empty(),
        "{}\nMove the code or use an event; or change crates/xtask/src/tidy and the architecture spec.",
        problems.join("\n")
    );
    Ok(())
}
