//! Pushing a workspace's branch. It never forces, and writes no setting.

use model::{CommitId, Error, ErrorCode, Landing, Result, Underway};

use crate::commits::{Draft, reset};
use crate::runner::Finished;
use crate::target::Target;
use crate::{Checkout, LandRequest, Store};

pub struct Pushed {
    pub remote: String,
    /// As it is configured, so it may hold a password.
    pub url: String,
    pub branch: String,
    pub base: Option<String>,
    pub commit: CommitId,
}

impl Store {
    /// Commits the worktree's files as a landing would, but on its own branch, and pushes that.
    pub fn push(&self, request: &LandRequest) -> Result<Result<Pushed, Landing>> {
        let checkout = request.checkout;
        let target = Target::for_work(&self.repository, checkout, request.base)?;
        let branch = checkout.branch()?.ok_or_else(|| {
            Error::invalid("This workspace is on no branch, so there is nothing to push.")
                .hint("Run `git switch -c NAME` in it, then push again.")
        })?;
        let remote = remote_for(checkout, &branch, target.name())?;
        let admitted = match self.admit(request, None)? {
            Ok(admitted) => admitted,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (survey, was_merging) = (&admitted.survey, !checkout.merging().is_empty());
        let work = self.checkpoint(checkout, survey, request.message, &target)?;
        let published = match checkout.commit(&format!("refs/remotes/{remote}/{branch}"))? {
            Some(tip) if checkout.contains(&work, &tip)? => Some(tip),
            _ => None,
        };
        let parent = published.or(survey.fork.clone()).unwrap_or(admitted.head.clone());

        let mut commit = work.clone();
        if parent != work {
            let mut underway = Underway {
                branch: Some(branch.clone()),
                back: if was_merging { work.clone() } else { admitted.head.clone() },
                kept: None,
                base: target.branch.clone(),
                parent,
                commit: None,
            };
            let request = &LandRequest { keep_commits: true, ..*request };
            let draft = Draft { request, admitted: &admitted, work: &work, base_tip: &target.tip };
            let made = self.commit_as_person(&draft, &mut underway);
            if !matches!(made, Ok(Ok(_))) {
                reset(checkout, "--mixed", &underway.back)?;
            }
            commit = match made? {
                Ok(commit) => commit,
                Err(refusal) => return Ok(Err(refusal)),
            };
        }

        request.gate.committed()?;
        let push = checkout.call(&["push", "--porcelain", "--no-follow-tags", "--", &remote]);
        let push = push.arg(format!("refs/heads/{branch}:refs/heads/{branch}"));
        // A connection that has stalled for a minute is given up.
        let push = push.config("http.lowSpeedLimit", "1").config("http.lowSpeedTime", "60");
        let pushed = push.hooks(&self.repository.hooks()?).attempt()?;
        if !pushed.succeeded() {
            return Err(refused(&pushed, &remote, &branch));
        }
        let url = setting(checkout, &format!("remote.{remote}.url"))?.unwrap_or_default();
        Ok(Ok(Pushed { remote, url, branch, base: target.branch, commit }))
    }
}

impl Checkout {
    /// Whether there is anywhere to push to.
    pub fn has_remote(&self) -> Result<bool> {
        Ok(!remotes(self)?.is_empty())
    }
}

fn remotes(checkout: &Checkout) -> Result<Vec<String>> {
    let listed = checkout.call(&["remote"]).run("list the remotes")?.text();
    Ok(listed.lines().map(str::to_owned).collect())
}

fn setting(checkout: &Checkout, key: &str) -> Result<Option<String>> {
    checkout.call(&["config", "--get", key]).ask("read git's settings")
}

/// The one that `git push` would choose, or else the base's.
fn remote_for(checkout: &Checkout, branch: &str, base: &str) -> Result<String> {
    let remotes = remotes(checkout)?;
    let keys = [
        format!("branch.{branch}.pushRemote"),
        "remote.pushDefault".to_owned(),
        format!("branch.{branch}.remote"),
        format!("branch.{base}.remote"),
    ];
    for key in keys {
        if let Some(remote) = setting(checkout, &key)?.filter(|it| remotes.contains(it)) {
            return Ok(remote);
        }
    }
    match remotes.as_slice() {
        [] => Err(Error::not_found("This repository has no remote to push to.")
            .hint("Add one with `git remote add origin URL`.")),
        [only] => Ok(only.clone()),
        several if several.iter().any(|it| it == "origin") => Ok("origin".into()),
        _ => Err(Error::invalid("This repository has several remotes, and none is origin.")
            .hint("Choose one with `git config remote.pushDefault NAME`.")),
    }
}

fn refused(pushed: &Finished, remote: &str, branch: &str) -> Error {
    let report = pushed.text();
    if report.lines().any(|line| line.starts_with('!') && line.contains("[rejected]")) {
        let message = format!("{branch} on {remote} has commits that this workspace lacks.");
        return Error::new(ErrorCode::Git, message).hint(format!(
            "Nothing was overwritten. Run `git pull --no-rebase {remote} {branch}` in the \
             workspace, then push again."
        ));
    }
    // A pre-push hook, or the server, says why in its own words.
    let said = format!("{report}\n{}", pushed.said());
    Error::new(ErrorCode::Git, format!("Could not push to {remote}.\n{}", said.trim())).hint(
        "The work is committed in the workspace. Check that `git push` works in a terminal \
         without asking for a password.",
    )
}
