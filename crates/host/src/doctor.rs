//! What works on this machine.

use async_trait::async_trait;
use git::Git;
use model::Result;
use protocol::{Diagnosis, DoctorMethods, Finding, Nothing, ProviderState};

use crate::{Session, blocking};

#[async_trait]
impl DoctorMethods for Session {
    async fn host_doctor(&self, _: Nothing) -> Result<Diagnosis> {
        let (environment, sources) = (self.environment().await, self.host.models.clone());
        let (git, keychain) = blocking(move || {
            let git = Git::find(&environment).map(|git| format!("version {}", git.version()));
            let keychain = sources.keychain.check().map(|()| "available".to_owned());
            Ok((Finding::from(git), Finding::from(keychain)))
        })
        .await?;
        let survey = self.roster().await?.survey().await?;
        let model = Finding::from(survey.working_default());
        let mut providers = survey.statuses();
        providers.retain(|it| it.configured || it.state != ProviderState::NeedsKey);
        Ok(Diagnosis {
            ok: git.ok && model.ok && survey.problems.is_empty(),
            git,
            sandbox: self.host.sandbox_finding().await,
            keychain,
            model,
            providers,
            problems: survey.problems,
        })
    }
}
