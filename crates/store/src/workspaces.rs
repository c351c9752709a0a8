use std::path::Path;

use model::{
    Error, Foreign, Millis, ProjectId, Result, Start, Workspace, WorkspaceId, WorkspaceState,
};
use rusqlite::{OptionalExtension, Row, Transaction, params};

use crate::Database;
use crate::columns::{Json, Text};

/// How a workspace differed from its base at its latest snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChangeCounts {
    pub files: u32,
    pub added: u32,
    pub removed: u32,
    /// Whether it has landed at least once.
    pub landed: bool,
    pub updated_at: Millis,
}

impl Database {
    pub fn workspace(&self, id: &WorkspaceId) -> Result<(Workspace, ChangeCounts)> {
        self.with(|db| {
            let mut row = db.prepare_cached("SELECT * FROM workspaces WHERE id = ?")?;
            row.query_row([id.as_str()], workspace).optional()
        })?
        .ok_or_else(|| Error::not_found(format!("There is no workspace {id}.")))
    }

    /// The workspaces of every project, oldest first.
    pub fn all_workspaces(&self) -> Result<Vec<(Workspace, ChangeCounts)>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT * FROM workspaces ORDER BY rowid")?;
            rows.query_map([], workspace)?.collect()
        })
    }

    /// A project's workspaces, oldest first.
    pub fn workspaces(&self, project: &ProjectId) -> Result<Vec<Workspace>> {
        self.with(|db| {
            let mut rows =
                db.prepare_cached("SELECT * FROM workspaces WHERE project = ? ORDER BY rowid")?;
            rows.query_map([project.as_str()], |row| Ok(workspace(row)?.0))?.collect()
        })
    }

    /// The tasks that are stacked right on this one, and are not put away.
    pub fn stacked_on(&self, parent: &WorkspaceId) -> Result<Vec<WorkspaceId>> {
        self.with(|db| {
            let sql = "SELECT id FROM workspaces WHERE stacked_on = ? AND state = ?";
            let values = (parent.as_str(), Text(WorkspaceState::Present));
            db.prepare_cached(sql)?.query_map(values, |row| row.get(0).map(WorkspaceId))?.collect()
        })
    }

    /// The latest workspace whose root is exactly `path`, in a project that is not forgotten.
    pub fn workspace_at(&self, path: &Path) -> Result<Option<Workspace>> {
        self.with(|db| {
            let mut row = db.prepare_cached(
                "SELECT * FROM workspaces WHERE path = ?
                 AND project IN (SELECT id FROM projects WHERE NOT forgotten) ORDER BY rowid DESC",
            )?;
            row.query_row([Text(path)], |row| Ok(workspace(row)?.0)).optional()
        })
    }

    pub fn add_workspace(&self, new: &Workspace, start: Option<&Start>) -> Result<()> {
        self.with(|db| {
            let mut insert = db.prepare_cached(
                "INSERT INTO workspaces (id, project, name, title, path, git_dir, branch, base,
                                         kind, warnings, created_at, updated_at, state, adopted, start, stacked_on, foreign_code)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?11, ?12, ?13, ?14, ?15, ?16)",
            )?;
            insert.execute(params![
                new.id.as_str(),
                new.project.as_str(),
                new.name,
                new.title,
                Text(&new.path),
                Text(&new.git_dir),
                new.branch,
                new.base,
                Text(new.kind),
                Json(&new.warnings),
                new.created_at,
                Text(new.state),
                new.adopted,
                start.map(Json),
                new.stacked_on.as_ref().map(WorkspaceId::as_str),
                new.foreign.map(Text),
            ])?;
            Ok(())
        })
    }

    /// Stores a workspace's folder, branch, state and warnings.
    pub fn place_workspace(&self, placed: &Workspace) -> Result<()> {
        self.with(|db| place(db, placed))
    }

    pub fn start(&self, id: &WorkspaceId) -> Result<Option<Start>> {
        self.json_of(
            "SELECT start FROM workspaces WHERE id = ? AND start IS NOT NULL",
            [id.as_str()],
        )
    }

    /// Replaces a workspace's start. Returns false, and changes nothing, if the start is no longer
    /// `seen`. During an operation it is that operation's to change.
    pub fn swap_start(&self, id: &WorkspaceId, seen: Option<&Start>, new: &Start) -> Result<bool> {
        let sql = "UPDATE workspaces SET start = ?3 WHERE id = ?1 AND start IS ?2
                   AND (?2 IS NULL OR NOT EXISTS (SELECT 1 FROM operations WHERE workspace = ?1))";
        self.with(|db| Ok(db.execute(sql, (id.as_str(), seen.map(Json), Json(new)))? > 0))
    }

    /// Gives another branch to a task whose branch is gone. Unless the new one `is_own`, it keeps
    /// its commits.
    pub fn follow_branch(&self, id: &WorkspaceId, branch: &str, is_own: bool) -> Result<()> {
        let sql = "UPDATE workspaces SET branch = ?, adopted = adopted OR NOT ? WHERE id = ?";
        self.with(|db| db.execute(sql, (branch, is_own, id.as_str()))).map(drop)
    }

    /// Sets a workspace's state. Changes nothing, and returns false, if its state or folder is no
    /// longer that of `seen`.
    pub fn set_state(&self, seen: &Workspace, state: WorkspaceState) -> Result<bool> {
        let sql = "UPDATE workspaces SET state = ? WHERE id = ? AND state = ? AND path = ?";
        let values = (Text(state), seen.id.as_str(), Text(seen.state), Text(&seen.path));
        self.with(|db| Ok(db.execute(sql, values)? > 0))
    }

    pub fn rename_workspace(&self, id: &WorkspaceId, name: &str, title: &str) -> Result<()> {
        let sql = "UPDATE workspaces SET name = ?, title = ? WHERE id = ?";
        self.with(|db| db.execute(sql, (name, title, id.as_str()))).map(drop)
    }

    /// Changes a workspace's title, unless that is no longer as it was `seen`.
    pub fn retitle_workspace(&self, seen: &Workspace, title: &str) -> Result<()> {
        let sql = "UPDATE workspaces SET title = ? WHERE id = ? AND title = ?";
        self.with(|db| db.execute(sql, (title, seen.id.as_str(), &seen.title))).map(drop)
    }

    /// Says whether someone else's code may run. Any other workspace stays as it is.
    pub fn set_foreign(&self, id: &WorkspaceId, foreign: Foreign) -> Result<()> {
        let sql =
            "UPDATE workspaces SET foreign_code = ? WHERE id = ? AND foreign_code IS NOT NULL";
        self.with(|db| db.execute(sql, (Text(foreign), id.as_str()))).map(drop)
    }

    /// Deletes a workspace. Its chats must be deleted first.
    pub fn delete_workspace(&self, id: &WorkspaceId) -> Result<()> {
        self.erasing(|db| db.execute("DELETE FROM workspaces WHERE id = ?", [id.as_str()]))
            .map(drop)
    }

    /// Stores a workspace's branch, and returns whether that changed anything.
    pub fn set_branch(&self, id: &WorkspaceId, branch: Option<&str>) -> Result<bool> {
        self.with(|db| {
            let sql = "UPDATE workspaces SET branch = ?2 WHERE id = ?1 AND branch IS NOT ?2";
            Ok(db.prepare_cached(sql)?.execute(params![id.as_str(), branch])? > 0)
        })
    }

    /// Stores the numbers of files changed, lines added and lines removed, and returns whether
    /// they differ from before.
    pub fn set_counts(&self, id: &WorkspaceId, [files, added, removed]: [u32; 3]) -> Result<bool> {
        self.with(|db| {
            let mut update = db.prepare_cached(
                "UPDATE workspaces SET files = ?2, added = ?3, removed = ?4, updated_at = ?5
                 WHERE id = ?1 AND (files, added, removed) <> (?2, ?3, ?4)",
            )?;
            Ok(update.execute(params![id.as_str(), files, added, removed, model::now()])? > 0)
        })
    }
}

pub(crate) fn place(db: &Transaction, placed: &Workspace) -> rusqlite::Result<()> {
    let sql = "UPDATE workspaces SET path = ?, git_dir = ?, branch = ?, state = ?, adopted = ?,
                                     warnings = ?, updated_at = ? WHERE id = ?";
    let Workspace { id, path, git_dir, branch, state, adopted, warnings, .. } = placed;
    let (path, git_dir, state, warnings) = (Text(path), Text(git_dir), Text(state), Json(warnings));
    let values =
        params![path, git_dir, branch, state, adopted, warnings, model::now(), id.as_str()];
    db.execute(sql, values).map(drop)
}

fn workspace(row: &Row) -> rusqlite::Result<(Workspace, ChangeCounts)> {
    let workspace = Workspace {
        id: WorkspaceId(row.get("id")?),
        project: ProjectId(row.get("project")?),
        name: row.get("name")?,
        title: row.get("title")?,
        path: row.get::<_, Text<_>>("path")?.0,
        git_dir: row.get::<_, Text<_>>("git_dir")?.0,
        warnings: row.get::<_, Json<_>>("warnings")?.0,
        branch: row.get("branch")?,
        base: row.get("base")?,
        kind: row.get::<_, Text<_>>("kind")?.0,
        state: row.get::<_, Text<_>>("state")?.0,
        adopted: row.get("adopted")?,
        created_at: row.get("created_at")?,
        stacked_on: row.get::<_, Option<_>>("stacked_on")?.map(WorkspaceId),
        foreign: row.get::<_, Option<Text<_>>>("foreign_code")?.map(|it| it.0),
    };
    let tally = ChangeCounts {
        files: row.get("files")?,
        added: row.get("added")?,
        removed: row.get("removed")?,
        landed: row.get("landed")?,
        updated_at: row.get("updated_at")?,
    };
    Ok((workspace, tally))
}
