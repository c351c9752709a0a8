//! A repository's remotes: which one serves a branch, and fetching from it without a prompt.

use std::collections::BTreeSet;

use model::{CommitId, Error, ErrorCode, Result, replace_url_credentials};

use crate::runner::Call;
use crate::settings::Settings;
use crate::{Checkout, Repository};

/// Says whether a fetch is no longer wanted.
type GiveUp<'a> = &'a dyn Fn() -> bool;

pub struct Remote {
    pub name: String,
    /// Its address as git uses it, and as it is configured. Either may hold a password.
    pub urls: [String; 2],
    /// Whether `gh repo set-default` chose it for pull requests.
    pub is_default: bool,
}

/// The remote branch that a local one is compared with.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Upstream {
    pub remote: String,
    pub branch: String,
}

impl Upstream {
    pub(crate) fn tracking_ref(&self) -> String {
        format!("refs/remotes/{self}")
    }
}

impl std::fmt::Display for Upstream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.remote, self.branch)
    }
}

/// Whether a branch could have this name. One that could not must get into no refspec.
pub fn is_branch_name(name: &str) -> bool {
    git2::Branch::name_is_valid(name) == Ok(true)
}

impl Repository {
    /// Whether there is anywhere to push to.
    pub fn has_remote(&self) -> Result<bool> {
        Ok(!self.settings()?.remotes().is_empty())
    }

    pub fn remotes(&self) -> Result<Vec<Remote>> {
        let settings = self.settings()?;
        let listed = self.folder.call(&["remote", "-v"]).run("list the remotes")?.text();
        let remote = |line: &str| {
            let (name, used) = line.split_once('\t')?;
            let used = used.rsplit_once(" (fetch)")?.0;
            let setting = |key: &str| settings.text(&format!("remote.{name}.{key}"));
            let is_default = setting("gh-resolved").is_some_and(|it| it == "base");
            Some(Remote {
                name: name.into(),
                urls: [used.into(), setting("url")?.into()],
                is_default,
            })
        };
        Ok(listed.lines().filter_map(remote).collect())
    }

    /// The command that git uses for SSH, as a line of shell.
    pub fn ssh_command(&self) -> Result<String> {
        let set = self.git().environment().get("GIT_SSH_COMMAND").and_then(|it| it.to_str());
        Ok(set.or(self.settings()?.text("core.sshcommand")).unwrap_or("ssh").to_owned())
    }

    /// The remote that `git push` would choose for a branch, or else its base's.
    pub fn push_remote(&self, branch: &str, base: &str) -> Result<String> {
        self.settings()?.first_remote(&[
            format!("branch.{branch}.pushremote"),
            "remote.pushdefault".to_owned(),
            format!("branch.{branch}.remote"),
            format!("branch.{base}.remote"),
        ])
    }

    /// The branch that a local one tracks, or else its namesake on the usual remote.
    pub fn upstream(&self, branch: &str) -> Result<Upstream> {
        let key = format!("branch.{branch}.remote");
        let settings = self.settings()?;
        let remote = settings.first_remote(std::slice::from_ref(&key))?;
        let tracked = settings.text(&format!("branch.{branch}.merge"));
        let tracked = tracked.filter(|_| settings.text(&key) == Some(remote.as_str()));
        let tracked = tracked.and_then(|it| it.strip_prefix("refs/heads/"));
        Ok(Upstream { remote, branch: tracked.unwrap_or(branch).to_owned() })
    }

    /// A remote branch's latest commit, as of the last fetch.
    pub fn fetched_tip(&self, upstream: &Upstream) -> Result<Option<CommitId>> {
        self.folder.commit(&upstream.tracking_ref())
    }

    /// Fetches these branches of a remote, and with `all` whatever `git fetch` would. It writes only
    /// below `refs/remotes`, however the remote is set up.
    pub fn fetch(
        &self,
        remote: &str,
        branches: &[String],
        all: bool,
        give_up: GiveUp,
    ) -> Result<()> {
        // As a pattern, a branch that the remote lacks is no error.
        let wanted =
            branches.iter().map(|it| format!("+refs/heads/{it}*:refs/remotes/{remote}/{it}*"));
        let mut refspecs: Vec<String> = wanted.collect();
        if all {
            let own = self.folder.call(&["config", "--get-all", &format!("remote.{remote}.fetch")]);
            let own = own.ask("read git's settings")?.unwrap_or_default();
            let is_safe = |it: &&str| it.starts_with('^') || it.contains(":refs/remotes/");
            refspecs.extend(own.lines().filter(is_safe).map(str::to_owned));
        }
        self.fetch_refspecs(remote, &refspecs, give_up)
    }

    /// Fetches one ref or commit of a remote, or of the repository at an address, and returns its commit. No
    /// ref here holds that afterwards.
    pub fn fetch_commit(&self, source: &str, reference: &str, give_up: GiveUp) -> Result<CommitId> {
        let held = format!("refs/signalbox/fetched/{}", model::WorkspaceId::fresh());
        if !git2::Reference::is_valid_name(reference) && git2::Oid::from_str(reference).is_err() {
            return Err(Error::invalid(format!("{reference:?} is no name of a branch.")));
        }
        self.fetch_refspecs(source, &[format!("+{reference}:{held}")], give_up)?;
        let commit = self.folder.commit(&held)?;
        self.folder.call(&["update-ref", "-d", &held]).attempt()?;
        commit.ok_or_else(|| Error::new(ErrorCode::Git, format!("{reference} is no commit.")))
    }

    fn fetch_refspecs(&self, source: &str, refspecs: &[String], give_up: GiveUp) -> Result<()> {
        let options = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--no-auto-maintenance",
            "--refmap=",
        ];
        let fetch = self.remote_call(&self.folder, &options).config("fetch.pruneTags", "false");
        // The person's programs for asking would open a window that nobody expects.
        let fetch = fetch.env("GIT_ASKPASS", "").env("SSH_ASKPASS", "false");
        let fetch =
            fetch.config("credential.interactive", "false").args(["--", source]).args(refspecs);
        let cause = match fetch.attempt_until(give_up)? {
            Some(fetched) if fetched.succeeded() => return Ok(()),
            Some(fetched) => fetched.cause(),
            None => "it took too long".to_owned(),
        };
        let message =
            replace_url_credentials(&format!("Could not fetch from {source}: {cause}."), "");
        let hint = match cause.contains("not our ref") || cause.contains("find remote ref") {
            true => "It is no longer there: it may have been deleted, or replaced by a force push.",
            false => {
                "Check the network, and that git can sign in there without asking for a password."
            }
        };
        Err(Error::new(ErrorCode::Unreachable, message).hint(hint))
    }

    /// A call that reaches a remote. It runs in the project folder, where a relative path to an ssh
    /// command or a credential helper names no file of a task's.
    pub(crate) fn remote_call(&self, checkout: &Checkout, args: &[&str]) -> Call {
        let call = self.folder.git.call(&self.folder.root, args);
        // A connection that has stalled for a minute is given up.
        let call = call.config("http.lowSpeedLimit", "1").config("http.lowSpeedTime", "60");
        call.env("GIT_DIR", &checkout.git_dir).env("GIT_WORK_TREE", &self.folder.root)
    }
}

impl Settings {
    fn remotes(&self) -> BTreeSet<&str> {
        let urls = self.0.iter().filter(|it| it.section() == "remote" && it.name() == "url");
        urls.filter_map(|it| it.subsection()).collect()
    }

    /// The remote that the first of these settings names, or else the only one, or `origin`.
    fn first_remote(&self, keys: &[String]) -> Result<String> {
        let remotes = self.remotes();
        let named = keys.iter().filter_map(|key| self.text(key));
        let only = remotes.first().copied().filter(|_| remotes.len() == 1);
        match named.chain(only).chain(["origin"]).find(|name| remotes.contains(name)) {
            Some(remote) => Ok(remote.to_owned()),
            None if remotes.is_empty() => Err(Error::not_found("This repository has no remote.")
                .hint("Add one with `git remote add origin URL`.")),
            None => Err(Error::invalid("This repository has several remotes, and none is origin.")
                .hint("Choose one with `git config remote.pushDefault NAME`.")),
        }
    }
}
