//! A project's `setup`, `check` and `run`, and whether each is trusted.

use config::{PROJECT_FILE, ProjectFile};
use model::{Error, ProjectId, Result, Script, TrustKind};
use protocol::{Trust, TrustItem};

use super::{Settings, trust_hash};
use crate::core::blocking;

/// A script as the project folder has it now.
#[derive(Clone)]
pub(crate) struct DeclaredScript {
    pub(crate) script: Script,
    pub(crate) command: String,
    pub(crate) hash: String,
    pub(crate) trusted: bool,
}

impl Settings {
    pub(crate) async fn scripts(&self, project: &ProjectId) -> Result<Vec<DeclaredScript>> {
        self.scripts_in(project, &self.project_file(project).await?).await
    }

    pub(crate) async fn scripts_in(
        &self,
        project: &ProjectId,
        file: &ProjectFile,
    ) -> Result<Vec<DeclaredScript>> {
        let id = project.clone();
        let trusted = self.core.db(move |db| db.trusted(&id)).await?;
        let declared = Script::ALL.into_iter().filter_map(|script| {
            let command = file.command(script)?;
            let hash = trust_hash(TrustKind::Script, script.name(), &command);
            Some(DeclaredScript { script, command, trusted: trusted.contains(&hash), hash })
        });
        Ok(declared.collect())
    }

    pub(crate) async fn script(
        &self,
        project: &ProjectId,
        script: Script,
    ) -> Result<Option<DeclaredScript>> {
        Ok(self.scripts(project).await?.into_iter().find(|it| it.script == script))
    }

    /// A script that may run, or else why it cannot.
    pub(crate) async fn trusted_script(
        &self,
        project: &ProjectId,
        script: Script,
    ) -> Result<DeclaredScript> {
        let name = script.name();
        let declared = self.script(project, script).await?.ok_or_else(|| {
            Error::not_found(format!("This project has no {name} command."))
                .hint(format!("Add {name} = \"…\" to {PROJECT_FILE} in the project folder."))
        })?;
        if !declared.trusted {
            let message = format!("The project's {name} is not trusted: {}", declared.command);
            return Err(Error::invalid(message).hint("Read it, then run `signalbox trust`."));
        }
        Ok(declared)
    }

    /// The scripts' part of what a repository holds that needs trust.
    pub(crate) async fn script_trust(&self, project: &ProjectId) -> Result<Trust> {
        let files = self.project_files(project).await?;
        let file = match blocking(move || Ok(files.read())).await? {
            Ok(file) => file,
            Err(problem) => return Ok(Trust { items: Vec::new(), problems: vec![problem] }),
        };
        let items = self.scripts_in(project, &file).await?.into_iter().map(|it| TrustItem {
            kind: TrustKind::Script,
            name: it.script.name().to_owned(),
            path: PROJECT_FILE.to_owned(),
            text: it.command,
            hash: it.hash,
            trusted: it.trusted,
        });
        Ok(Trust { items: items.collect(), problems: file.unknown })
    }
}
