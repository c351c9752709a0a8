//! `signalbox sync`

use std::process::ExitCode;

use model::Result;
use protocol::{RemoteStatus, SyncBranch, SyncObstacle, Synced, call};

use crate::invocation::Invocation;
use crate::land;
use crate::output::{inert, say};

#[derive(clap::Args)]
pub(crate) struct Sync {
    /// Then publish the branch
    #[arg(long)]
    push: bool,
    /// If each side has commits of its own, merge them; the merge must pass the check
    #[arg(long)]
    merge: bool,
}

impl Sync {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let sync = SyncBranch { project: None, push: Some(self.push), merge: Some(self.merge) };
        let synced = invocation.client().await?.call::<call::remote_sync>(sync).await?;
        invocation.print(&synced, describe);
        Ok(ExitCode::from(u8::from(synced.obstacle.is_some())))
    }
}

fn describe(Synced { status, obstacle }: &Synced) {
    let RemoteStatus { branch, upstream, is_published, ahead, behind, .. } = status;
    say(inert(match (is_published, ahead, behind) {
        (false, ..) => format!("There is no {upstream} yet. `signalbox sync --push` makes it."),
        (_, 0, 0) => format!("{branch} is level with {upstream}."),
        _ => format!("{branch} is {ahead} ahead of {upstream}, and {behind} behind."),
    }));
    let (sentence, paths) = match obstacle {
        None => return,
        Some(SyncObstacle::Diverged) => {
            ("Merge them with `signalbox sync --merge`.".to_owned(), &[][..])
        }
        Some(SyncObstacle::Conflicts { paths }) => (
            "`signalbox call remote.mergeInTask` makes a task to resolve these conflicts:"
                .to_owned(),
            &paths[..],
        ),
        Some(SyncObstacle::Refused { why }) => land::explain(why, &inert(branch)),
    };
    say(sentence);
    paths.iter().for_each(|path| say(format_args!("  {}", inert(path))));
}
