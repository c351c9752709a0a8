//! The time between a chat falling idle and whatever that sets off, and the jobs that it waits for.
//! A task must not look ready in that time.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use model::{ChatId, Outcome, Result, SubagentMode, TurnOrigin};
use protocol::AwaitedJob;
use store::Chat;

use super::live::LiveChat;
use super::{Chats, Initiator, TurnEnded};
use crate::exec::JobEnded;

/// While this lives, what follows a chat's turn may still start another.
pub(super) struct FollowUp {
    live: Arc<LiveChat>,
    epoch: Arc<AtomicU64>,
}

impl Drop for FollowUp {
    fn drop(&mut self) {
        self.epoch.fetch_add(1, Ordering::SeqCst);
        self.live.follow_ups.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Chats {
    /// A number that changes whenever a turn or a follow-up starts or ends. Whoever reads several
    /// chats knows by it that they stood still meanwhile.
    pub(crate) fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    pub(super) fn next_epoch(&self) {
        self.epoch.fetch_add(1, Ordering::SeqCst);
    }

    pub(crate) fn is_following_up(&self, chat: &ChatId) -> bool {
        self.find_live(chat).is_some_and(|live| live.follow_ups.load(Ordering::SeqCst) > 0)
    }

    /// Whether news would start a turn in this chat, were it idle. It would not after a stop, a
    /// pause or a failure.
    pub(crate) fn is_listening(&self, chat: &Chat) -> bool {
        let digest = &chat.digest;
        [digest.last_outcome, digest.answer_outcome] == [Some(Outcome::Succeeded); 2]
            && !chat.is_guest()
            && !digest.dismissed
            && !self.is_stopped(&chat.id)
            && chat.autopilot.as_ref().is_none_or(|autopilot| autopilot.halt.is_none())
    }

    /// The jobs whose end will wake an idle chat.
    pub(crate) fn awaited_jobs(&self, chat: &Chat) -> Vec<AwaitedJob> {
        match self.is_listening(chat) && !self.is_working(&chat.id) {
            true => self.exec.jobs.awaited_by(&chat.id),
            false => Vec::new(),
        }
    }

    /// Marks a chat as followed up, if that can lead to a turn: a report, a reminder of a verdict,
    /// or a failed check.
    pub(super) async fn expect_follow_up(&self, ended: &TurnEnded) -> Option<FollowUp> {
        let (id, may_have_written) = (ended.chat.clone(), ended.may_have_written());
        let may_go_on = self.core.db(move |db| {
            let chat = db.chat(&id)?;
            if chat.is_nested() {
                let is_undecided =
                    chat.mode() == Some(SubagentMode::Review) && chat.verdict.is_none();
                return Ok(chat.owes_report || is_undecided);
            }
            let choice = db.after_turn(&db.workspace(&chat.workspace)?.0.project)?;
            let is_checked = may_have_written && choice.check && choice.fix_rounds > 0;
            Ok(chat.owes_report || chat.owes_merge || is_checked)
        });
        may_go_on.await.ok().filter(|it| *it)?;
        let live = self.live(&ended.chat);
        live.follow_ups.fetch_add(1, Ordering::SeqCst);
        Some(FollowUp { live, epoch: self.epoch.clone() })
    }

    pub(super) async fn follow_up(&self, ended: TurnEnded, expected: Option<FollowUp>) {
        self.turn_ended.emit(ended.clone()).await;
        if let Some(expected) = expected {
            drop(expected);
            self.announce_state(&ended.chat).await;
        }
        self.followed_up.emit(ended).await;
    }

    /// Starts again on what should have followed an idle chat's last turn.
    pub(crate) async fn follow_up_again(self: &Arc<Self>, chat: &ChatId, initiator: Initiator) {
        let ended =
            TurnEnded { chat: chat.clone(), initiator, answered: false, changed_files: false };
        let (chats, expected) = (self.clone(), self.expect_follow_up(&ended).await);
        self.announce_state(chat).await;
        self.core.lifetime.spawn_held("follow up a turn", async move {
            chats.follow_up(ended, expected).await;
            Ok(())
        });
    }

    pub(super) async fn hear_of_job(self: &Arc<Self>, job: JobEnded) {
        let (chat, id) = (job.chat.clone(), job.id);
        let initiator = self.tell_of_job(job).await.unwrap_or_else(|cause| {
            tracing::debug!(%chat, %cause, "could not tell of a job's end");
            None
        });
        // A job that ends with the host has not finished.
        let Some(initiator) = initiator.filter(|_| !self.core.lifetime.ending.is_cancelled())
        else {
            self.exec.jobs.end_wait(&chat, id);
            return;
        };
        let ended =
            TurnEnded { chat: chat.clone(), initiator, answered: false, changed_files: false };
        let expected = self.expect_follow_up(&ended).await;
        let was_awaited = self.exec.jobs.end_wait(&chat, id);
        if was_awaited && !self.is_working(&chat) {
            self.announce_state(&chat).await;
            self.follow_up(ended, expected).await;
        } else {
            drop(expected);
            self.announce_state(&chat).await;
        }
    }

    /// Passes a job's notice on, and returns who the chat last worked for.
    async fn tell_of_job(self: &Arc<Self>, job: JobEnded) -> Result<Option<Initiator>> {
        match job.notice {
            Some(notice) if job.wakes => self.notify(&job.chat, notice, TurnOrigin::Job).await?,
            Some(notice) => self.leave_notice(&job.chat, notice).await?,
            None => {}
        }
        Ok(self.mailbox(&job.chat).await?.latest().map(|it| it.through(TurnOrigin::Job)))
    }
}
