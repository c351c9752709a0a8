//! Posting the person's comments on a pull request.

use std::sync::Arc;

use ::forge::{Review, Urgency};
use model::{Error, Result, ReviewDecision, Workspace, masked};
use protocol::{SubmitReview, SubmittedReview};

use super::Forges;
use crate::chat::Initiator;
use crate::review::Outgoing;

impl Forges {
    /// Posts the drafts as one review, and then each reply to its thread.
    pub(crate) async fn submit_review(
        self: &Arc<Self>,
        workspace: &Workspace,
        asked: SubmitReview,
        initiator: &Initiator,
    ) -> Result<SubmittedReview> {
        let _posting = self.core.lifetime.defer_quit();
        let mut held = self.hold_fresh(workspace, initiator, Urgency::Asked).await?;
        let (head, SubmitReview { decision, note, comments, snapshot, .. }) = (held.head()?, asked);
        let proposal = self.proposal(workspace, &held).await?;
        if decision.is_some() && held.tracked.details.author == held.site.account().await? {
            return Err(Error::invalid(
                "You cannot approve your own pull request, or ask for changes to it.",
            )
            .hint("Leave only comments."));
        }
        let is_reviewed = self.is_reviewed(workspace, &held, &proposal, snapshot.as_ref()).await?;
        if decision == Some(ReviewDecision::Approved) && !is_reviewed {
            return Err(Error::invalid("The pull request has changed since you reviewed it.")
                .hint("Nothing was posted. Read what is new, then approve that snapshot."));
        }

        let is_whole = comments.is_none();
        let Outgoing { on_lines, elsewhere, replies } =
            self.reviews.outgoing(workspace, comments, proposal.files.clone()).await?;
        let (mut ids, comments): (Vec<u32>, Vec<_>) = on_lines.into_iter().unzip();
        let mut paragraphs =
            Vec::from_iter(note.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()));
        for (id, paragraph) in elsewhere {
            ids.push(id);
            paragraphs.push(paragraph);
        }
        let body = masked(&paragraphs.join("\n\n")).into_owned();
        let has_words = !(body.is_empty() && comments.is_empty());
        if !has_words
            && decision != Some(ReviewDecision::Approved)
            && (decision.is_some() || replies.is_empty())
        {
            return Err(Error::invalid("There are no comments to post.")
                .hint("Write one in the review, or give a note."));
        }

        let forge = &held.site.forge;
        if has_words || decision.is_some() {
            forge
                .submit(held.pull(), &Review { commit: head.clone(), decision, body, comments })
                .await?;
            self.reviews.posted(workspace, &ids).await?;
        }
        for (id, thread, text) in &replies {
            forge.reply(held.pull(), thread, &masked(text)).await?;
            self.reviews.posted(workspace, &[*id]).await?;
        }
        if is_whole && is_reviewed && workspace.foreign.is_some() {
            self.reviews.note_looked(workspace, proposal.files).await?;
            let id = workspace.id.clone();
            self.core.db(move |db| db.change_progress(&id, |it| it.reviewed = Some(head))).await?;
        }
        // They are posted, whatever becomes of this.
        let problem = self.renew(workspace, &mut held, initiator).await.err();
        self.set_problem(workspace, problem);
        Ok(SubmittedReview { submitted: (ids.len() + replies.len()) as u32 })
    }
}
