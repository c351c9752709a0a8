//! A project's settings page.

use model::{Error, ProjectId, Result, TrustKind};
use protocol::{ProjectSettings, Script, SettingsPage};

use super::suggestions;
use crate::{Host, blocking, trust};

const MOST_MEND_ROUNDS: u32 = 5;

impl Host {
    pub(super) async fn settings_page(&self, project: &ProjectId) -> Result<SettingsPage> {
        let (file, files) = (self.project_file(project).await?, self.project_files(project).await?);
        let (open, id) = (self.repository(project).await?, project.clone());
        let after_turn = self.db(move |db| db.after_turn(&id)).await?;
        blocking(move || {
            let [setup, check, run] = Script::ALL.map(|it| file.command(it).unwrap_or_default());
            let (include, require_fresh_specs) = (files.include()?, file.require_fresh_specs);
            let cache = Some(file.cache.join("\n"));
            let settings = ProjectSettings {
                setup,
                check,
                run,
                require_fresh_specs,
                include,
                cache,
                after_turn,
            };
            let suggestions = suggestions::of(&open.snapshots.repository().folder);
            Ok(SettingsPage { settings, suggestions, problems: file.unknown })
        })
        .await
    }

    pub(super) async fn save_settings(
        &self,
        project: &ProjectId,
        settings: ProjectSettings,
    ) -> Result<()> {
        let after_turn = settings.after_turn;
        if after_turn.mend_rounds > MOST_MEND_ROUNDS {
            return Err(Error::invalid(format!("{} rounds are too many.", after_turn.mend_rounds))
                .hint(format!("Choose 0 to {MOST_MEND_ROUNDS}.")));
        }
        // From what the person sent, since the file could change before it is read again.
        let commands = [&settings.setup, &settings.check, &settings.run];
        let hashes = Script::ALL.into_iter().zip(commands).map(|(script, command)| {
            trust::hash(TrustKind::Script, script.name(), &crate::config::tidy(command))
        });
        let hashes: Vec<String> = hashes.collect();
        let (files, id) = (self.project_files(project).await?, project.clone());
        self.db(move |db| {
            files.save(&settings)?;
            db.trust(&id, &hashes)?;
            db.set_after_turn(&id, after_turn)
        })
        .await?;
        self.signals.changed(project);
        Ok(())
    }
}
