//! Following code: from a name to its definition and its uses, and from a line to where it came from.
//! A language server answers where there is one, and an index of names otherwise.

mod by_name;
mod callers;
mod index;
mod origin;
mod ranking;
mod servers;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, RelPath, Result, SnapshotId, Workspace};
use process::Environment;
use protocol::{
    AtFunction, AtName, CodeLocation, Diagnostics, FileContent, Hover, ListDiagnostics, Locations,
};
use syntax::names::{Names, Position, word_at};

use self::by_name::{Lookup, MAX_LOCATIONS};
use self::servers::{Answer, Patience, Servers};
use crate::code::{self, MAX_FILE_BYTES, shown_text};
use crate::core::{Core, blocking};
use crate::exec::Exec;
use crate::settings::Settings;
use crate::workspace::{OpenProject, Workspaces};

const MAX_NAME_BYTES: usize = 500;
const MAX_HOVER_BYTES: usize = 8_000;

pub(crate) struct Navigation {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    indexes: index::Indexes,
    servers: Arc<Servers>,
}

/// A workspace's files at one moment.
#[derive(Clone)]
struct Files {
    workspace: Workspace,
    open: Arc<OpenProject>,
    /// Its folder, with every symlink followed.
    root: PathBuf,
    snapshot: SnapshotId,
    /// Whether they are those on disk, which a language server reads.
    is_present: bool,
}

impl Files {
    /// An ignored file is in no snapshot, so it comes from the disk. It blocks.
    fn text(&self, path: &RelPath) -> Option<String> {
        match self.open.snapshots.file(&self.snapshot, path, MAX_FILE_BYTES).ok()? {
            Some(file) => Some(shown_text(&file.bytes?)),
            None if self.is_present => match code::read(&self.root, path).ok()? {
                FileContent::Text { text, .. } => Some(text),
                _ => None,
            },
            None => None,
        }
    }

    fn require_text(&self, path: &RelPath) -> Result<String> {
        self.text(path).ok_or_else(|| {
            Error::not_found(format!("There is no text file {path}."))
                .hint("Give a path from the workspace's root.")
        })
    }
}

/// A name that is asked about.
#[derive(Clone)]
struct Asked {
    files: Files,
    name: String,
    /// The file that it stands in, with its text, and where.
    place: Option<(RelPath, Arc<str>, Position)>,
    patience: Patience,
}

impl Navigation {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        exec: &Arc<Exec>,
    ) -> Self {
        let servers = Servers::new(settings, exec);
        Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            indexes: Default::default(),
            servers,
        }
    }

    pub(crate) fn stop_servers(&self) {
        self.servers.stop(|_| true);
    }

    pub(crate) async fn definition(
        &self,
        workspace: Workspace,
        at: AtName,
        environment: Environment,
    ) -> Result<Locations> {
        let Some(asked) = self.asked(workspace, at).await? else { return Ok(Locations::default()) };
        let exact = self
            .servers
            .about(&asked, environment, async |it, file, at| it.definitions(file, at).await);
        self.located(exact.await, asked.clone(), |it| it.definitions()).await
    }

    pub(crate) async fn references(
        &self,
        workspace: Workspace,
        at: AtName,
        environment: Environment,
    ) -> Result<Locations> {
        let Some(asked) = self.asked(workspace, at).await? else { return Ok(Locations::default()) };
        let exact = self
            .servers
            .about(&asked, environment, async |it, file, at| it.references(file, at).await);
        self.located(exact.await, asked.clone(), |it| it.references()).await
    }

    pub(crate) async fn callers(
        &self,
        workspace: Workspace,
        AtFunction { mut at, from }: AtFunction,
        environment: Environment,
    ) -> Result<Locations> {
        let from = match from {
            Some(from) => from,
            None => self.workspaces.status(&workspace).await?.base,
        };
        let files = self.files(workspace.clone(), at.snapshot.take()).await?;
        at.snapshot = Some(files.snapshot.clone());
        let mut found = self.references(workspace, at, environment).await?;
        blocking(move || {
            let changes = files.open.snapshots.files_between(&from, &files.snapshot)?;
            let before = Files { snapshot: from, is_present: false, ..files.clone() };
            found.locations =
                callers::calls(&found.name, found.locations, [&before, &files], &changes);
            found.locations.sort_by_key(|it| it.is_changed);
            Ok(found)
        })
        .await
    }

    pub(crate) async fn hover(
        &self,
        workspace: Workspace,
        at: AtName,
        environment: Environment,
    ) -> Result<Hover> {
        let Some(asked) = self.asked(workspace, at).await? else { return Ok(Hover::default()) };
        let exact = self
            .servers
            .about(&asked, environment, async |it, file, at| it.hover(file, at).await)
            .await;
        let index = self.indexes.of(&asked.files.workspace.project);
        blocking(move || {
            let (text, by_name) = match exact {
                Answer::Given(text) if !text.trim().is_empty() => (text, false),
                _ => Lookup::new(&index, &asked).describe()?,
            };
            Ok(Hover {
                blocks: syntax::markdown(&text[..text.floor_char_boundary(MAX_HOVER_BYTES)]),
                by_name,
            })
        })
        .await
    }

    pub(crate) async fn diagnostics(
        &self,
        workspace: Workspace,
        list: ListDiagnostics,
        environment: Environment,
    ) -> Result<Diagnostics> {
        let patience =
            if list.start == Some(true) { Patience::Waits } else { Patience::OnlyIfRunning };
        if patience == Patience::OnlyIfRunning && !self.servers.runs_in(&workspace.id) {
            return Ok(Diagnostics::default());
        }
        let files = self.files(workspace, list.snapshot).await?;
        let asked = blocking(move || {
            let text = files.text(&list.path).unwrap_or_default();
            let place = Some((list.path, text.into(), Position { line: 1, column: 1 }));
            Ok(Asked { files, name: String::new(), place, patience })
        });
        let asked = asked.await?;
        Ok(
            match self
                .servers
                .about(&asked, environment, async |it, file, _| it.diagnostics(file).await)
                .await
            {
                Answer::Given(diagnostics) => Diagnostics { diagnostics, server: None },
                Answer::Absent(server) => Diagnostics { diagnostics: Vec::new(), server },
            },
        )
    }

    /// A server's places if it has any, and otherwise those that are found by name.
    async fn located(
        &self,
        exact: Answer<Vec<lsp::Place>>,
        asked: Asked,
        by_name: fn(&Lookup) -> Result<Locations>,
    ) -> Result<Locations> {
        let index = self.indexes.of(&asked.files.workspace.project);
        blocking(move || {
            let found = match exact {
                Answer::Given(places) if !places.is_empty() => in_workspace(&asked.files, places),
                Answer::Given(_) => by_name(&Lookup::new(&index, &asked))?,
                Answer::Absent(server) => {
                    Locations { server, ..by_name(&Lookup::new(&index, &asked))? }
                }
            };
            Ok(Locations { name: asked.name, ..found })
        })
        .await
    }

    async fn files(&self, workspace: Workspace, snapshot: Option<SnapshotId>) -> Result<Files> {
        let last = self.workspaces.last_seen(&workspace.id).map(|it| it.snapshot.id);
        let now = match last.filter(|_| snapshot.is_some()) {
            Some(last) => last,
            None => self.workspaces.snapshot(&workspace).await?.id,
        };
        let snapshot = snapshot.unwrap_or(now.clone());
        let (open, root) = (
            self.workspaces.repository(&workspace.project).await?,
            code::root(workspace.clone()).await?,
        );
        Ok(Files { workspace, open, root, is_present: snapshot == now, snapshot })
    }

    /// None if there is no name at that place.
    async fn asked(&self, workspace: Workspace, at: AtName) -> Result<Option<Asked>> {
        let AtName { path, line, column, name, snapshot, wait, .. } = at;
        let name = name
            .filter(|it| it.len() <= MAX_NAME_BYTES)
            .map(|it| syntax::names::words(&it).last().map(str::to_owned));
        if name.is_none() && (path.is_none() || line.is_none()) {
            return Err(Error::invalid("No name was given.")
                .hint("Give `path`, `line` and `column`, or a short `name`."));
        }
        let files = self.files(workspace, snapshot).await?;
        let patience = if wait == Some(true) { Patience::Waits } else { Patience::Brief };
        blocking(move || {
            let Some(path) = path else {
                return Ok(name.flatten().map(|name| Asked { files, name, place: None, patience }));
            };
            let (text, line): (Arc<str>, _) =
                (files.require_text(&path)?.into(), line.unwrap_or(1));
            let first_use = |name: &str| {
                Names::of(&path, &text)?
                    .uses(name)
                    .into_iter()
                    .map(|it| it.at)
                    .find(|it| it.line >= line)
            };
            let found = match name {
                Some(name) => name.map(|name| (first_use(&name), name)),
                None => word_at(&text, Position { line, column: column.unwrap_or(1) })
                    .map(|(name, at)| (Some(at), name.to_owned())),
            };
            Ok(found.map(|(at, name)| Asked {
                files,
                name,
                place: at.map(|at| (path, text, at)),
                patience,
            }))
        })
        .await
    }
}

/// A server's places as locations. Of one outside the workspace only the path is told, since a server
/// must not have the host read what the sandbox hides from it.
fn in_workspace(files: &Files, places: Vec<lsp::Place>) -> Locations {
    let mut found = Locations { truncated: places.len() > MAX_LOCATIONS, ..Locations::default() };
    let mut texts = HashMap::new();
    for lsp::Place { path, line, column } in places.into_iter().take(MAX_LOCATIONS) {
        let Some(own) = RelPath::below(&files.root, &path) else {
            found.outside.get_or_insert(format!("{}:{line}", path.display()));
            continue;
        };
        let text = texts.entry(own.clone()).or_insert_with(|| files.text(&own).unwrap_or_default());
        found.locations.push(location(&own, text, Position { line, column }));
    }
    found
}

fn location(path: &RelPath, text: &str, Position { line, column }: Position) -> CodeLocation {
    let own = text.lines().nth(line as usize - 1).unwrap_or_default();
    let text = own.trim().chars().take(200).collect();
    CodeLocation { path: path.clone(), line, column, text, within: None, is_changed: false }
}
