//! Lists and revokes the approvals that stand.

use model::Result;
use protocol::{AtPermission, InProject, Nothing, Permission, PermissionMethods};

use crate::Session;

#[async_trait::async_trait]
impl PermissionMethods for Session {
    async fn permission_list(&self, InProject { project }: InProject) -> Result<Vec<Permission>> {
        let project = self.project(project).await?.id;
        let stored = self.host.db(move |db| db.permissions(&project)).await?;
        let shown = |store::Permission { id, label, chat, given_at }| Permission {
            id,
            label,
            chat,
            given_at,
        };
        Ok(stored.into_iter().map(shown).collect())
    }

    async fn permission_revoke(&self, AtPermission { id }: AtPermission) -> Result<Nothing> {
        self.host.db(move |db| db.revoke_permission(id)).await?;
        Ok(Nothing {})
    }
}
