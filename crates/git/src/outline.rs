//! What a person or a model is told about work before it lands.

use bstr::ByteSlice;
use model::Result;

use crate::commits::PROVISIONAL;
use crate::{Checkout, Store, Survey};

impl Store {
    /// How many commits were made in the worktree, and how many of its base's it lacks.
    pub fn divergence(
        &self,
        checkout: &Checkout,
        survey: &Survey,
        base: Option<&str>,
    ) -> Result<(u32, u32)> {
        let Some((fork, head)) = survey.fork.as_ref().zip(survey.head.as_ref()) else {
            return Ok((0, 0));
        };
        let committers = |range: String| {
            let call = checkout.call(&["rev-list", "--no-commit-header", "--format=<%ce>", &range]);
            call.run("list commits").map(|listed| listed.text())
        };
        let own = committers(format!("{fork}..{head}"))?;
        let own = own.lines().filter(|committer| !committer.contains(PROVISIONAL)).count();
        let behind = match self.repository.base_tip(base)? {
            Some(tip) => committers(format!("{fork}..{tip}"))?.lines().count(),
            None => 0,
        };
        Ok((own as u32, behind as u32))
    }

    /// The subjects of the base's latest commits.
    pub fn subjects(&self, survey: &Survey) -> Result<String> {
        let Some(fork) = &survey.fork else { return Ok(String::new()) };
        let list = ["rev-list", "-8", "--no-merges", "--no-commit-header", "--format=%s"];
        Ok(self.repository.folder.call(&list).arg(fork.as_str()).run("list commits")?.text())
    }

    /// The changes as a list of files and then a patch, cut at `most` bytes.
    pub fn patch(&self, survey: &Survey, most: usize) -> Result<String> {
        let diff = ["diff-tree", "-M", "--stat", "--stat-count=100", "-p", "--irreversible-delete"];
        let call = self.repository.folder.call(&diff);
        let call = call.args([survey.base.as_str(), self.committable(survey)?.as_str()]);
        let mut patch = self.reading(call).run("compare two snapshots")?.stdout;
        patch.truncate(most);
        Ok(patch.to_str_lossy().into_owned())
    }
}
