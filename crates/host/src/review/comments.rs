//! Writing comments, and sending them.

use model::{
    ChatId, CommentReply, CommentState, Delivery, Error, ErrorCode, Lines, Result, Side, Thread,
    Workspace, WorkspaceId, now,
};
use protocol::{
    AtComment, ChatMethods, Comment, CommentMethods, InWorkspace, ListComments, NewComment,
    Nothing, SendReview, SentReview, WorkspaceRef, WriteComment,
};
use store::Looked;

use super::message;
use crate::{Host, Session};

const MOST_LETTERS: usize = 20_000;
const MOST_UNSENT: usize = 200;

#[async_trait::async_trait]
impl CommentMethods for Session {
    async fn review_comments(&self, list: ListComments) -> Result<Vec<Comment>> {
        let (host, workspace) = (&self.host, self.workspace(&list.workspace).await?);
        let mut threads = host.threads(&workspace.id).await?;
        threads.retain(|thread| thread.state != CommentState::Discarded);
        if threads.is_empty() {
            return Ok(Vec::new());
        }
        let present = host.present(&workspace, list.present).await?;
        let from = list.from.unwrap_or_else(|| present.base.clone());
        let to = list.to.unwrap_or_else(|| present.snapshot.clone());
        host.with_placer(&workspace, present, move |placer| {
            Ok(threads.into_iter().map(|thread| placer.place(thread, &from, &to)).collect())
        })
        .await
    }

    async fn review_comment(&self, new: NewComment) -> Result<Comment> {
        self.host.draft_comment(&self.workspace(&new.workspace).await?, new, None).await
    }

    async fn review_write(&self, write: WriteComment) -> Result<Nothing> {
        let (workspace, text) = (self.workspace(&write.workspace).await?.id, checked(&write.text)?);
        let change = |thread: &mut Thread| {
            if !thread.state.was_sent() {
                (thread.text, thread.state) = (require_words(text)?, CommentState::Draft);
                return Ok(());
            }
            thread.replies.pop_if(|_| thread.state == CommentState::Reopened);
            thread.replies.push(CommentReply { by_agent: false, text, at: now() });
            thread.state = CommentState::Reopened;
            Ok(())
        };
        self.host.change_thread(&workspace, write.id, change).await.map(|_| Nothing {})
    }

    async fn review_close(&self, AtComment { workspace, id }: AtComment) -> Result<Nothing> {
        let change = |thread: &mut Thread| {
            thread.replies.pop_if(|_| thread.state == CommentState::Reopened);
            thread.state = if thread.state.was_sent() {
                CommentState::Closed
            } else {
                CommentState::Discarded
            };
            Ok(())
        };
        let workspace = self.workspace(&workspace).await?.id;
        self.host.change_thread(&workspace, id, change).await.map(|_| Nothing {})
    }

    async fn review_send(&self, send: SendReview) -> Result<SentReview> {
        let (host, workspace) = (&self.host, self.workspace(&send.workspace).await?);
        let note = checked(&send.note.unwrap_or_default())?;
        let present = host.present(&workspace, send.present).await?;
        // Held until the drafts are marked, so that neither a second send nor an answer is early.
        let _alone = host.reviewing.lock().await;
        let mut threads = host.threads(&workspace.id).await?;
        threads.retain(|thread| thread.state.is_unsent());
        if threads.is_empty() {
            return Err(Error::invalid("There are no comments to send.")
                .hint("Write one in the review, or with `review.comment`."));
        }
        let looked = Looked { snapshot: present.snapshot.clone(), base: present.base.clone() };
        let unsent = threads.clone();
        let message = host
            .with_placer(&workspace, present, move |placer| {
                let comments = unsent.into_iter().map(|thread| placer.place_now(thread));
                Ok(message::round(&note, comments.collect()))
            })
            .await?;
        let chat = self.chat_for_review(&workspace, send.chat).await?;
        self.send(&chat, message, Delivery::FollowUp).await?;

        let (comments, own) = (threads.len() as u32, workspace.id.clone());
        threads.iter_mut().for_each(|thread| thread.state = CommentState::Sent);
        host.db(move |db| db.set_looked(&own, &looked)).await?;
        host.save_threads(&workspace.id, threads).await?;
        Ok(SentReview { chat, comments })
    }
}

impl Session {
    pub(crate) async fn chat_for_review(
        &self,
        workspace: &Workspace,
        named: Option<ChatId>,
    ) -> Result<ChatId> {
        let here = InWorkspace { workspace: WorkspaceRef(workspace.id.to_string()) };
        let mut chats = self.chat_list(here.clone()).await?.into_iter().map(|chat| chat.id);
        let named = match named {
            Some(named) => Some(
                self.host
                    .chat(&named)
                    .await
                    .ok()
                    .filter(store::Chat::is_nested)
                    .map_or(named, |child| child.parent_or_self().clone()),
            ),
            None => None,
        };
        match (named, chats.next_back()) {
            (None, Some(latest)) => Ok(latest),
            (None, None) => Ok(self.chat_create(here).await?.id),
            (Some(named), latest) => chats.chain(latest).find(|id| *id == named).ok_or_else(|| {
                Error::not_found(format!("The workspace {} has no chat {named}.", workspace.name))
                    .hint("Leave `chat` out to use its latest.")
            }),
        }
    }
}

impl Host {
    pub(super) async fn draft_comment(
        &self,
        workspace: &Workspace,
        new: NewComment,
        reviewer: Option<ChatId>,
    ) -> Result<Comment> {
        let text = require_words(checked(&new.text)?)?;
        let present = self.present(workspace, None).await?;
        let side = new.side.unwrap_or_default();
        let lines = Lines { side, line: new.line, end_line: new.end_line.unwrap_or(new.line) };
        let snapshot = new.snapshot.unwrap_or_else(|| match side {
            Side::Old => present.base.clone(),
            Side::New => present.snapshot.clone(),
        });

        let _alone = self.reviewing.lock().await;
        let threads = self.threads(&workspace.id).await?;
        let waits = |it: &&Thread| it.state.is_unsent() || it.state == CommentState::Proposed;
        if threads.iter().filter(waits).count() >= MOST_UNSENT {
            let message = format!("{MOST_UNSENT} comments are waiting to be sent.");
            return Err(Error::new(ErrorCode::TooLarge, message).hint("Send those first."));
        }
        let id = threads.last().map_or(1, |last| last.id + 1);
        let state = if reviewer.is_some() { CommentState::Proposed } else { CommentState::Draft };
        let (thread, comment) = self
            .with_placer(workspace, present, move |placer| {
                let anchor = placer.anchor(snapshot, new.path, lines)?;
                let thread = Thread { id, anchor, text, replies: Vec::new(), state, reviewer };
                Ok((thread.clone(), placer.place_now(thread)))
            })
            .await?;
        self.save_threads(&workspace.id, vec![thread]).await?;
        Ok(comment)
    }

    pub(crate) async fn threads(&self, workspace: &WorkspaceId) -> Result<Vec<Thread>> {
        let workspace = workspace.clone();
        self.db(move |db| db.threads(&workspace)).await
    }

    /// Returns all of the workspace's threads as they then are.
    pub(super) async fn change_thread(
        &self,
        workspace: &WorkspaceId,
        id: u32,
        change: impl FnOnce(&mut Thread) -> Result<()>,
    ) -> Result<Vec<Thread>> {
        let _alone = self.reviewing.lock().await;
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
        self.db(move |db| db.save_threads(&own, &threads)).await?;
        self.announce_review(workspace);
        Ok(())
    }

    /// Empty if there are none.
    pub(crate) async fn comments_to_learn_from(&self, workspace: &WorkspaceId) -> Result<String> {
        Ok(message::lessons(&self.threads(workspace).await?))
    }
}

pub(super) fn checked(text: &str) -> Result<String> {
    if text.chars().nth(MOST_LETTERS).is_some() {
        let message = format!("A comment can have {MOST_LETTERS} characters.");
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
