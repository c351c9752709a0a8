//! A project's issues, and one of them as a document for the agent.

use ::forge::{Issue, Urgency};
use model::{Document, ForgeItem, IssueLink, ProjectId, Result};
use process::Environment;

use super::Forges;
use crate::workspace::title_from;

/// How much of an issue the agent gets. Past it, the comments in the middle are left out.
const MAX_BYTES: usize = 96 << 10;
/// How much of a title is kept, so that a task's has room for the number.
const MAX_TITLE_CHARS: usize = 60;

impl Forges {
    pub(crate) async fn issues(
        &self,
        project: &ProjectId,
        search: &str,
        environment: &Environment,
    ) -> Result<Vec<ForgeItem>> {
        let site = self.sites.of_project(project, environment, Urgency::Asked).await?;
        site.forge.issues(site.path(), search.trim()).await
    }

    pub(crate) async fn issue(
        &self,
        project: &ProjectId,
        item: &str,
        environment: &Environment,
    ) -> Result<Document> {
        let (site, number) =
            self.sites.of_item(project, item, &["issues", "work_items"], environment).await?;
        let Issue { item, body, comments } = site.forge.issue(site.path(), number).await?;
        let mut text =
            format!("Title: {}\nOpened by {}\n\n{}", item.title, item.author, body.trim());
        text.truncate(text.floor_char_boundary(MAX_BYTES / 2));
        let comments = comments
            .iter()
            .map(|it| format!("\n\n--- {} commented:\n{}", it.author, it.text.trim()));
        let (comments, room) = (comments.collect::<String>(), MAX_BYTES - text.len());
        if comments.len() > room {
            text += &comments[..comments.floor_char_boundary(room / 2)];
            text += "\n\n[Some comments are left out.]\n\n";
            text += &comments[comments.ceil_char_boundary(comments.len() - room / 2)..];
        } else {
            text += &comments;
        }
        let issue = IssueLink { repository: site.repo.url.page(), number, url: item.url };
        Ok(Document { name: numbered(&item.title, number), text, issue: Some(issue) })
    }
}

/// A task's title for an issue or a pull request. It is one line, and never starts a command.
pub(super) fn numbered(title: &str, number: u32) -> String {
    let title =
        title_from(title.trim_start_matches(|it: char| "/#".contains(it) || it.is_whitespace()));
    let title = title.unwrap_or_else(|| "Untitled".to_owned());
    match title.char_indices().nth(MAX_TITLE_CHARS) {
        Some((end, _)) => format!("{}… (#{number})", title[..end].trim_end()),
        None => format!("{title} (#{number})"),
    }
}
