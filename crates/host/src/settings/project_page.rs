//! A project's settings page.

use config::{ProjectChanges, ProjectFile, ProjectFiles, normalized};
use model::{AfterTurn, Error, ErrorCode, ProjectId, Result, Script, TrustKind};
use protocol::{ProjectSettings, SettingsPage};

use super::{Settings, suggestions, trust_hash};

const MAX_FIX_ROUNDS: u32 = 5;

impl Settings {
    pub(crate) async fn project_page(&self, project: &ProjectId) -> Result<SettingsPage> {
        let files = self.project_files(project).await?;
        let (open, id) = (self.workspaces.repository(project).await?, project.clone());
        self.core
            .db(move |db| {
                let file = files.require()?;
                let settings = current(&files, &file, db.after_turn(&id)?)?;
                let suggestions = suggestions::of(&open.snapshots.repository().folder);
                Ok(SettingsPage { settings, suggestions, problems: file.unknown })
            })
            .await
    }

    /// Writes the fields that the person changed since `base`, and trusts the commands they sent.
    pub(crate) async fn save_project_page(
        &self,
        project: &ProjectId,
        wanted: ProjectSettings,
        base: Option<ProjectSettings>,
    ) -> Result<SettingsPage> {
        let rounds = wanted.after_turn.fix_rounds;
        if rounds > MAX_FIX_ROUNDS {
            return Err(Error::invalid(format!("{rounds} rounds are too many."))
                .hint(format!("Choose 0 to {MAX_FIX_ROUNDS}.")));
        }
        let (files, id) = (self.project_files(project).await?, project.clone());
        self.core
            .db(move |db| {
                let now = current(&files, &files.require()?, db.after_turn(&id)?)?;
                let merge =
                    Merge { base: base.as_ref().unwrap_or(&now), now: &now, wanted: &wanted };
                files.save(merge.changes()?)?;
                // From what the person sent, since the file may hold a command that they never saw.
                db.trust(
                    &id,
                    &Script::ALL
                        .map(|it| trust_hash(TrustKind::Script, it.name(), &command(&wanted, it))),
                )?;
                match wanted.after_turn == merge.base.after_turn {
                    true => Ok(()),
                    false => db.set_after_turn(&id, wanted.after_turn),
                }
            })
            .await?;
        self.workspaces.notify_project(project);
        self.project_page(project).await
    }
}

fn current(
    files: &ProjectFiles,
    file: &ProjectFile,
    after_turn: AfterTurn,
) -> Result<ProjectSettings> {
    let [setup, check, run] = Script::ALL.map(|it| file.command(it).unwrap_or_default());
    let (include, require_fresh_specs) = (files.include()?, file.require_fresh_specs);
    let cache = Some(file.cache.join("\n"));
    Ok(ProjectSettings { setup, check, run, require_fresh_specs, include, cache, after_turn })
}

fn command(settings: &ProjectSettings, script: Script) -> String {
    normalized(match script {
        Script::Setup => &settings.setup,
        Script::Check => &settings.check,
        Script::Run => &settings.run,
    })
}

/// The settings that the person began with, those on disk now, and those that they want.
struct Merge<'a> {
    base: &'a ProjectSettings,
    now: &'a ProjectSettings,
    wanted: &'a ProjectSettings,
}

impl Merge<'_> {
    fn changes(&self) -> Result<ProjectChanges> {
        let mut changes = ProjectChanges {
            require_fresh_specs: self.field("require_fresh_specs", |it| it.require_fresh_specs)?,
            include: self.field(model::INCLUDE_FILE, |it| normalized(&it.include))?,
            ..Default::default()
        };
        for script in Script::ALL {
            let changed = self.field(script.name(), |it| command(it, script))?;
            changes.commands.extend(changed.map(|command| (script, command)));
        }
        if self.wanted.cache.is_some() {
            changes.cache = self.field("cache", |it| {
                let lines = it.cache.iter().flat_map(|cache| cache.lines());
                lines.map(normalized).filter(|line| !line.is_empty()).collect()
            })?;
        }
        Ok(changes)
    }

    /// A field's new value, or None if it is to stay as it is on disk.
    fn field<T: PartialEq>(
        &self,
        name: &str,
        of: impl Fn(&ProjectSettings) -> T,
    ) -> Result<Option<T>> {
        let [base, now, wanted] = [self.base, self.now, self.wanted].map(of);
        if wanted == base || wanted == now {
            return Ok(None);
        }
        if now != base {
            let message = format!("`{name}` was also changed on disk, so nothing was saved.");
            return Err(Error::new(ErrorCode::Config, message)
                .hint("Look at what is there now, then make your change again."));
        }
        Ok(Some(wanted))
    }
}
