//! Each workspace's pull request, and the issues that it links.

use model::{
    Entry, IssueLink, PullRequest, PullRequestDetails, PullRequestProgress, Result,
    TrackedPullRequest, WorkspaceId,
};
use rusqlite::OptionalExtension;

use crate::Database;
use crate::columns::Json;

impl Database {
    pub fn pull_request(&self, workspace: &WorkspaceId) -> Result<Option<TrackedPullRequest>> {
        self.with(|db| {
            let sql = "SELECT request, details, progress FROM pull_requests WHERE workspace = ?";
            let read = db.prepare_cached(sql)?.query_row([workspace.as_str()], |row| {
                let (Json(request), Json(details), Json(progress)) = row.try_into()?;
                Ok(TrackedPullRequest { request, details, progress })
            });
            read.optional()
        })
    }

    /// Stores what the forge says. The task's progress stays, unless it is another pull request.
    pub fn set_pull_request(
        &self,
        workspace: &WorkspaceId,
        request: &PullRequest,
        details: &PullRequestDetails,
    ) -> Result<()> {
        let sql = "INSERT INTO pull_requests (workspace, request, details) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET request = ?2, details = ?3,
                progress = iif(request ->> 'number' = ?2 ->> 'number', progress, '{}')";
        self.with(|db| db.execute(sql, (workspace.as_str(), Json(request), Json(details))))
            .map(drop)
    }

    /// Changes what a task has done about its pull request, if it has one.
    pub fn change_progress(
        &self,
        workspace: &WorkspaceId,
        change: impl FnOnce(&mut PullRequestProgress),
    ) -> Result<()> {
        self.with(|db| {
            let (sql, id) =
                ("SELECT progress FROM pull_requests WHERE workspace = ?", workspace.as_str());
            let Some(Json(mut progress)) = db.query_row(sql, [id], |row| row.get(0)).optional()?
            else {
                return Ok(());
            };
            change(&mut progress);
            let sql = "UPDATE pull_requests SET progress = ? WHERE workspace = ?";
            db.execute(sql, (Json(progress), id)).map(drop)
        })
    }

    /// The issues that went with the messages of a workspace's chats, each once.
    pub fn issues(&self, workspace: &WorkspaceId) -> Result<Vec<IssueLink>> {
        let sql = r#"SELECT entry FROM entries JOIN chats ON chats.id = chat
            WHERE workspace = ? AND entry LIKE '{"kind":"user"%"issue":{%' ORDER BY at"#;
        self.with(|db| {
            let (mut select, mut issues) = (db.prepare(sql)?, Vec::new());
            for entry in select.query_map([workspace.as_str()], |row| row.get(0))? {
                let Json(Entry::User(message)) = entry? else { continue };
                for issue in message.documents.into_iter().filter_map(|it| it.issue) {
                    if !issues.contains(&issue) {
                        issues.push(issue);
                    }
                }
            }
            Ok(issues)
        })
    }
}
