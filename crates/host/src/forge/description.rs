//! A new pull request's title and text.

use agent::Prompts;
use model::{IssueLink, Result, Workspace};
use process::Environment;
use protocol::{Description, DraftedDescription};

use super::Forges;
use crate::core::blocking;

impl Forges {
    /// The model's description, by the repository's template. Without a model it is the task's title,
    /// and the template as it is.
    pub(crate) async fn draft(
        &self,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<DraftedDescription> {
        let template = self.template(workspace).await?;
        let shown = template.as_ref().map(|it| format!("<template>\n{it}\n</template>\n"));
        let order = shown.unwrap_or_default() + "Write the pull request now.";
        let (description, problem) = match self
            .landings
            .ask_about_change(workspace, Prompts::describe, order, environment)
            .await
        {
            Ok(Some(text)) => (from_message(text.trim_start_matches(['#', ' '])), None),
            none => {
                let body = template.unwrap_or_default();
                (Description { title: workspace.title.clone(), body }, none.err())
            }
        };
        Ok(DraftedDescription {
            description: self.with_links(workspace, description, environment).await?,
            problem,
        })
    }

    /// The description of a pull request that the person gave none for, but perhaps a `message`.
    pub(super) async fn default_description(
        &self,
        workspace: &Workspace,
        message: Option<&str>,
        environment: &Environment,
    ) -> Result<Description> {
        if message.is_none() && self.template(workspace).await?.is_some() {
            return Ok(self.draft(workspace, environment).await?.description);
        }
        self.with_links(workspace, from_message(message.unwrap_or(&workspace.title)), environment)
            .await
    }

    /// The template as the task found it, so that its own change cannot set what is said of it.
    async fn template(&self, workspace: &Workspace) -> Result<Option<String>> {
        let (status, open) = (
            self.workspaces.status(workspace).await?,
            self.workspaces.repository(&workspace.project).await?,
        );
        let bytes = blocking(move || open.snapshots.template(&status.base)).await?;
        let text = bytes.map(|bytes| {
            encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").trim().to_owned()
        });
        Ok(text.filter(|text| !text.is_empty()))
    }

    /// Adds a line that closes each issue which the task was given.
    async fn with_links(
        &self,
        workspace: &Workspace,
        mut description: Description,
        environment: &Environment,
    ) -> Result<Description> {
        let id = workspace.id.clone();
        let issues = self.core.db(move |db| db.issues(&id)).await?;
        if issues.is_empty() {
            return Ok(description);
        }
        let site =
            self.sites.of_project(&workspace.project, environment, ::forge::Urgency::Asked).await;
        let home = site.ok().map(|site| site.repo.url.page());
        for IssueLink { repository, number, url } in issues {
            let name = if home.as_ref().is_none_or(|it| *it == repository) {
                format!("#{number}")
            } else {
                url
            };
            let line = format!("Closes {name}");
            if description
                .body
                .lines()
                .all(|it| !it.trim().trim_end_matches('.').eq_ignore_ascii_case(&line))
            {
                description.body = format!("{}\n\n{line}", description.body).trim().to_owned();
            }
        }
        Ok(description)
    }
}

fn from_message(message: &str) -> Description {
    let (title, body) = message.trim().split_once('\n').unwrap_or((message, ""));
    Description { title: title.trim().to_owned(), body: body.trim().to_owned() }
}
