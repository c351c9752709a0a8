//! What direnv gives in a checkout. An `.envrc` can run the agent's files, so it is evaluated in the
//! sandbox, and what it sets never leaves that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use model::{Error, Result};
use process::{Environment, Launch, Peer, Policy};
use tokio::io::AsyncReadExt;

use super::policy::Inputs;
use crate::core::blocking;

const FILE: &str = ".envrc";
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// Adds direnv's variables to `policy`, if the person has allowed the project's `.envrc`.
pub(super) async fn load(inputs: &Arc<Inputs>, policy: &mut Policy, environment: &Environment) {
    let project = inputs.repository().folder.root.clone();
    let may_run = (policy.mechanism().is_ok() || inputs.settings.allow_unsandboxed)
        && inputs.workspace.foreign.is_none();
    if !may_run || ![&policy.root, &project].iter().any(|folder| folder.join(FILE).exists()) {
        return;
    }
    let (given, own, environment) = (inputs.clone(), policy.clone(), environment.clone());
    let launches = blocking(move || {
        let Some((direnv, folders)) = allowed(&given, &own.root) else { return Ok(Vec::new()) };
        let environment = environment.keeping(|name| !name.starts_with("DIRENV_"));
        let launch = |folder: &PathBuf| {
            let mut own = own.clone();
            if *folder != own.root {
                given.read_project(&mut own);
                // For `source_up`.
                let above = folder.ancestors().skip(1).map(|it| it.join(FILE));
                above.filter(|it| it.is_file()).for_each(|file| own.read(&file));
            }
            // The sandbox's direnv keeps its own list of what is allowed.
            let allow = if own.mechanism().is_ok() { "\"$0\" allow . && " } else { "" };
            let mut launch =
                Launch::shell(&format!("{allow}\"$0\" export json"), folder, &environment);
            launch.arguments.push(direnv.clone().into());
            launch.confined(&own)
        };
        folders.iter().map(launch).collect()
    });
    let launches =
        launches.await.inspect_err(|cause| tracing::warn!(%cause, "direnv did not start"));
    let mut variables = BTreeMap::new();
    for evaluated in join_all(launches.unwrap_or_default().into_iter().map(evaluate)).await {
        match evaluated {
            Ok(more) => variables.extend(more),
            Err(cause) => tracing::warn!(%cause, "direnv gave no variables"),
        }
    }
    let set = variables.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    let set = Environment::default().with(set).pointing_into(&policy.root, &[project]);
    let set = inputs.secrets.apply(set.keeping(|name| !name.starts_with("DIRENV_"))).0;
    policy.variables.extend(variables.keys().map(|name| (name.clone(), set.text(name))));
}

/// direnv, and the folders whose `.envrc` it is to evaluate, the later on top. The project's has the
/// ignored files that an `.envrc` often reads, such as `.env`. The checkout's counts if the person has
/// allowed that text. It blocks.
fn allowed(inputs: &Inputs, root: &Path) -> Option<(PathBuf, Vec<PathBuf>)> {
    let project = &inputs.repository().folder.root;
    let environment = inputs.persons.clone().without_programs_in(project).without_programs_in(root);
    let direnv = which::which_in("direnv", environment.get("PATH"), "/").ok()?;
    // `status` runs nothing of the file's.
    let is_allowed = |folder: &Path| {
        let mut status = environment.command(&direnv);
        status.arg("status").current_dir(folder).env("PWD", folder).stdin(Stdio::null());
        let says_so = |line: &str| matches!(line, "Found RC allowed true" | "Found RC allowed 0");
        folder.join(FILE).is_file()
            && status
                .output()
                .is_ok_and(|it| String::from_utf8_lossy(&it.stdout).lines().any(says_so))
    };
    let text = |folder: &Path| {
        Some(folder.join(FILE)).filter(|it| it.is_file()).and_then(|it| std::fs::read(it).ok())
    };
    let in_project = is_allowed(project);
    let in_root =
        root != project && (in_project && text(root) == text(project) || is_allowed(root));
    let folders = [in_project.then(|| project.clone()), in_root.then(|| root.to_owned())];
    Some((direnv.clone(), folders.into_iter().flatten().collect()))
}

async fn evaluate(launch: Launch) -> Result<BTreeMap<String, Option<String>>> {
    let (peer, _, output) =
        Peer::start(&launch).await.map_err(|why| Error::io("start direnv", why))?;
    let mut json = Vec::new();
    let _ =
        tokio::time::timeout(TIMEOUT, output.take(MAX_OUTPUT_BYTES).read_to_end(&mut json)).await;
    let complaints = peer.end().await;
    serde_json::from_slice(&json).map_err(|_| Error::invalid(complaints))
}
