//! A repository is untrusted until the person says so. Trust is given to a hash of each thing that
//! would run, so an edit to one asks again and leaves the others trusted.

use model::{Origin, Result, TrustKind, Workspace};
use protocol::{ChangeTrust, InWorkspace, Trust, TrustItem, TrustMethods};
use sha2::{Digest, Sha256};

use crate::{Host, Session};

pub(crate) fn hash(kind: TrustKind, name: &str, text: &str) -> String {
    format!("{:x}", Sha256::digest(serde_json::json!([kind, name, text]).to_string()))
}

impl Host {
    async fn trust(&self, workspace: &Workspace) -> Result<Trust> {
        let guidance = self.guidance(workspace).await?;
        let own = guidance.recipes.into_iter().filter(|recipe| recipe.origin == Origin::Project);
        let items = own.map(|recipe| TrustItem {
            hash: hash(recipe.kind, &recipe.name, &recipe.text),
            kind: recipe.kind,
            name: recipe.name,
            path: recipe.shown_path,
            text: recipe.text,
            trusted: recipe.trusted,
        });
        let mut trust = self.script_trust(&workspace.project).await?;
        trust.items.extend(items);
        trust.problems.extend(guidance.problems);
        let servers = self.server_trust(workspace).await?;
        trust.items.extend(servers.items);
        trust.problems.extend(servers.problems);
        Ok(trust)
    }
}

#[async_trait::async_trait]
impl TrustMethods for Session {
    async fn trust_status(&self, InWorkspace { workspace }: InWorkspace) -> Result<Trust> {
        self.host.trust(&self.workspace(&workspace).await?).await
    }

    async fn trust_grant(&self, ChangeTrust { workspace, hashes }: ChangeTrust) -> Result<Trust> {
        let workspace = self.workspace(&workspace).await?;
        let present = self.host.trust(&workspace).await?.items.into_iter().map(|item| item.hash);
        let was_seen = |hash: &String| hashes.as_ref().is_none_or(|seen| seen.contains(hash));
        let granted: Vec<String> = present.filter(was_seen).collect();
        let project = workspace.project.clone();
        self.host.db(move |db| db.trust(&project, &granted)).await?;
        self.host.mcp_changed().await;
        self.host.signals.changed(&workspace.project);
        self.host.trust(&workspace).await
    }

    async fn trust_revoke(&self, ChangeTrust { workspace, hashes }: ChangeTrust) -> Result<Trust> {
        let workspace = self.workspace(&workspace).await?;
        let project = workspace.project.clone();
        self.host.db(move |db| db.distrust(&project, hashes.as_deref())).await?;
        self.host.mcp_changed().await;
        self.host.signals.changed(&workspace.project);
        self.host.trust(&workspace).await
    }
}
