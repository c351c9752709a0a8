//! Writing comments, and sending them.

use model::{
    Anchor, Author, ChatId, CommentReply, CommentState, Delivery, Error, ErrorCode, Lines, Millis,
    Result, Side, Thread, TurnOrigin, Workspace, WorkspaceId, now,
};
use protocol::{Comment, ListComments, NewComment, Present, SendReview, SentReview, WriteComment};

use super::{Reviews, message};
use crate::chat::Initiator;

const MAX_CHARS: usize = 20_000;
const MAX_UNSENT: usize = 200;

impl Reviews {
    pub(crate) async fn comments(
        &self,
        workspace: Workspace,
        list: ListComments,
    ) -> Result<Vec<Comment>> {
        let mut threads = self.threads(&workspace.id).await?;
        threads.retain(|thread| thread.state != CommentState::Discarded);
        if threads.is_empty() {
            return Ok(Vec::new());
        }
        let present = self.present(&workspace, list.present).await?;
        let from = list.from.unwrap_or_else(|| present.base.clone());
        let to = list.to.unwrap_or_else(|| present.snapshot.clone());
        self.with_placer(&workspace, present, move |placer| {
            Ok(threads.into_iter().map(|thread| placer.place(thread, &from, &to)).collect())
        })
        .await
    }

    /// Changes what a comment has not sent yet. One that was sent is reopened with a reply.
    pub(crate) async fn write(&self, workspace: WorkspaceId, write: WriteComment) -> Result<()> {
        let text = checked(&write.text)?;
        let change = |thread: &mut Thread| {
            if !thread.state.was_sent() {
                (thread.text, thread.state) = (require_words(text)?, CommentState::Draft);
                return Ok(());
            }
            thread.replies.pop_if(|_| thread.state == CommentState::Reopened);
            thread.replies.push(CommentReply { by_agent: false, text, at: now(), forge: None });
            thread.state = CommentState::Reopened;
            Ok(())
        };
        self.change_thread(&workspace, write.id, change).await.map(drop)
    }

    pub(crate) async fn close(&self, workspace: WorkspaceId, id: u32) -> Result<()> {
        let change = |thread: &mut Thread| {
            thread.replies.pop_if(|_| thread.state == CommentState::Reopened);
            thread.state = if thread.state.was_sent() {
                CommentState::Closed
            } else {
                CommentState::Discarded
            };
            Ok(())
        };
        self.change_thread(&workspace, id, change).await.map(drop)
    }

    /// Sends the drafts and reopened comments to the agent, as one message.
    pub(crate) async fn send(
        &self,
        workspace: Workspace,
        send: SendReview,
        initiator: Initiator,
    ) -> Result<SentReview> {
        let note = checked(&send.note.unwrap_or_default())?;
        let present = self.present(&workspace, send.present).await?;
        // Held until the drafts are marked, so that neither a second send nor an answer is early.
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(&workspace.id).await?;
        threads.retain(|thread| thread.state.is_unsent());
        if threads.is_empty() {
            return Err(Error::invalid("There are no comments to send.")
                .hint("Write one in the review, or with `review.comment`."));
        }
        self.deliver(&workspace, (threads, present), note, send.chat, initiator).await
    }

    /// Sends some comments to the agent, whatever was done with them before.
    pub(crate) async fn send_some(
        &self,
        workspace: &Workspace,
        ids: &[u32],
        chat: ChatId,
        initiator: Initiator,
    ) -> Result<SentReview> {
        let present = self.present(workspace, None).await?;
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(&workspace.id).await?;
        // One that was just sent is a second click.
        let is_due =
            |it: &Thread| !matches!(it.state, CommentState::Sent | CommentState::Discarded);
        threads.retain(|thread| ids.contains(&thread.id) && is_due(thread));
        if threads.is_empty() {
            return Ok(SentReview { chat, comments: 0 });
        }
        self.deliver(workspace, (threads, present), String::new(), Some(chat), initiator).await
    }

    /// Makes one message of the threads, and marks them as sent. The caller holds `editing`.
    async fn deliver(
        &self,
        workspace: &Workspace,
        (mut threads, present): (Vec<Thread>, Present),
        note: String,
        chat: Option<ChatId>,
        initiator: Initiator,
    ) -> Result<SentReview> {
        let unsent = threads.clone();
        let mut message = self
            .with_placer(workspace, present, move |placer| {
                let comments = unsent.into_iter().map(|thread| placer.place_now(thread));
                Ok(message::round(&note, comments.collect()))
            })
            .await?;
        if initiator.origin == TurnOrigin::PullRequest {
            message.author = Author::Signalbox;
        }
        let chat = self.chats.addressee(workspace, chat).await?;
        self.chats.send(&chat, message, Delivery::FollowUp, initiator).await?;
        let comments = threads.len() as u32;
        threads.iter_mut().for_each(|thread| thread.state = CommentState::Sent);
        self.save_threads(&workspace.id, threads).await?;
        Ok(SentReview { chat, comments })
    }

    /// Marks comments as not sent after all, unless they have changed since.
    pub(super) async fn unsend(&self, workspace: &WorkspaceId, ids: &[u32]) -> Result<()> {
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(workspace).await?;
        threads.retain(|thread| ids.contains(&thread.id) && thread.state == CommentState::Sent);
        for thread in &mut threads {
            let ends_in_reply =
                thread.replies.last().is_some_and(|last| !last.by_agent && last.forge.is_none());
            thread.state = match thread.forge {
                Some(_) if !ends_in_reply => CommentState::Posted,
                _ if thread.replies.is_empty() => CommentState::Draft,
                _ => CommentState::Reopened,
            };
        }
        self.save_threads(workspace, threads).await
    }

    /// Opens the comments again that the agent has resolved since a time, as that work is undone.
    pub(crate) async fn reopen_since(&self, workspace: &WorkspaceId, since: Millis) -> Result<()> {
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(workspace).await?;
        threads.retain(|it| {
            it.state == CommentState::Resolved && it.replies.last().is_some_and(|it| it.at >= since)
        });
        for thread in &mut threads {
            thread.replies.push(CommentReply {
                by_agent: false,
                text: String::new(),
                at: now(),
                forge: None,
            });
            thread.state = CommentState::Reopened;
        }
        self.save_threads(workspace, threads).await
    }

    /// Drafts a comment: the person's, or one that a `reviewer` proposes.
    pub(crate) async fn draft_comment(
        &self,
        workspace: &Workspace,
        new: NewComment,
        reviewer: Option<ChatId>,
    ) -> Result<Comment> {
        let text = require_words(checked(&new.text)?)?;
        let present = self.present(workspace, None).await?;
        let side = new.side.unwrap_or_default();
        let lines =
            new.line.map(|line| Lines { side, line, end_line: new.end_line.unwrap_or(line) });
        let snapshot = new.snapshot.unwrap_or_else(|| match side {
            Side::Old => present.base.clone(),
            Side::New => present.snapshot.clone(),
        });

        let _alone = self.editing.lock().await;
        let threads = self.threads(&workspace.id).await?;
        let waits = |it: &&Thread| it.state.is_unsent() || it.state == CommentState::Proposed;
        if threads.iter().filter(waits).count() >= MAX_UNSENT {
            let message = format!("{MAX_UNSENT} comments are waiting to be sent.");
            return Err(Error::new(ErrorCode::TooLarge, message).hint("Send those first."));
        }
        let id = threads.last().map_or(1, |last| last.id + 1);
        let state = if reviewer.is_some() { CommentState::Proposed } else { CommentState::Draft };
        let (thread, comment) = self
            .with_placer(workspace, present, move |placer| {
                let path = new.path.unwrap_or_default();
                let anchor = match lines {
                    Some(lines) => placer.anchor(snapshot, path, lines)?,
                    None => Anchor { snapshot, path, lines: Lines::default(), quote: Vec::new() },
                };
                let thread = Thread {
                    reviewer,
                    area: new.area.filter(|_| lines.is_none()),
                    ..Thread::new(id, anchor, text, state)
                };
                Ok((thread.clone(), placer.place_now(thread)))
            })
            .await?;
        self.save_threads(&workspace.id, vec![thread]).await?;
        Ok(comment)
    }

    pub(crate) async fn threads(&self, workspace: &WorkspaceId) -> Result<Vec<Thread>> {
        let workspace = workspace.clone();
        self.core.db(move |db| db.threads(&workspace)).await
    }

    /// Changes one thread, and returns all of the workspace's as they then are.
    pub(super) async fn change_thread(
        &self,
        workspace: &WorkspaceId,
        id: u32,
        change: impl FnOnce(&mut Thread) -> Result<()>,
    ) -> Result<Vec<Thread>> {
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(workspace).await?;
        let thread = threads.iter_mut().find(|thread| thread.id == id).ok_or_else(|| {
            Error::not_found(format!("There is no comment {id}.")).hint("Check its number.")
        })?;
        change(thread)?;
        self.save_threads(workspace, vec![thread.clone()]).await?;
        Ok(threads)
    }

    pub(super) async fn save_threads(
        &self,
        workspace: &WorkspaceId,
        threads: Vec<Thread>,
    ) -> Result<()> {
        let own = workspace.clone();
        self.core.db(move |db| db.save_threads(&own, &threads)).await?;
        self.announce(workspace);
        self.workspaces.notify_changed(workspace).await;
        Ok(())
    }
}

pub(super) fn checked(text: &str) -> Result<String> {
    if text.chars().nth(MAX_CHARS).is_some() {
        let message = format!("A comment can have {MAX_CHARS} characters.");
        return Err(Error::new(ErrorCode::TooLarge, message).hint("Shorten it."));
    }
    Ok(text.trim().to_owned())
}

pub(super) fn require_words(text: String) -> Result<String> {
    if text.is_empty() {
        return Err(Error::invalid("The text is empty.").hint("Say something about those lines."));
    }
    Ok(text)
}
