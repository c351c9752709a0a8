//! Regenerates the bundled model catalogue.

use std::ffi::OsString;

use anyhow::Result;

use crate::commands::{cargo, npm, root, run};

const PACKAGE: &str = "@earendil-works/pi-ai";

pub(crate) fn regenerate(version: Option<&OsString>) -> Result<()> {
    let version = version.map_or("latest".into(), |version| version.to_string_lossy());
    let scratch = root().join("target/catalogue");
    std::fs::create_dir_all(&scratch)?;
    run(npm("install --no-save --no-audit --ignore-scripts --omit=optional --prefix")
        .arg(&scratch)
        .arg(format!("{PACKAGE}@{version}")))?;
    run(cargo("run -p signalbox-providers --example catalogue")
        .arg(scratch.join("node_modules").join(PACKAGE)))
}
