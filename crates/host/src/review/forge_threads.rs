//! A pull request's threads as comments of the review, and drafts on their way there.

use ::forge::{LineComment, Place, Remark};
use model::{
    Anchor, CommentReply, CommentState, ForgeRemark, Lines, RelPath, Result, Side, SnapshotId,
    Thread, Workspace, place_name,
};
use protocol::{Comment, Present};
use store::LastReviewed;

use super::Reviews;
use super::placing::Placer;

/// The comments that wait to be posted, by their numbers.
#[derive(Default)]
pub(crate) struct Outgoing {
    pub(crate) on_lines: Vec<(u32, LineComment)>,
    /// Those that the forge's diff has no line for, as paragraphs that say where they belong.
    pub(crate) elsewhere: Vec<(u32, String)>,
    /// Each with the id of its thread on the forge.
    pub(crate) replies: Vec<(u32, String, String)>,
}

impl Reviews {
    /// Makes the review show the forge's threads as they are now. `account` is the person's there.
    pub(crate) async fn mirror(
        &self,
        workspace: &Workspace,
        mut theirs: Vec<::forge::Thread>,
        account: String,
    ) -> Result<()> {
        theirs.retain(|thread| !thread.remarks.is_empty());
        let _alone = self.editing.lock().await;
        let before = self.threads(&workspace.id).await?;
        let mut threads = before.clone();
        let mut new = Vec::new();
        for thread in &mut threads {
            let Some(id) = thread.forge.as_ref().map(|it| &it.id) else { continue };
            match theirs.iter().position(|it| it.id == *id) {
                Some(place) => take_in(thread, theirs.remove(place), &account),
                // It was deleted there. What was said about it here stays.
                None if thread.state == CommentState::Posted => thread.state = CommentState::Closed,
                None => {}
            }
        }
        for their in theirs {
            // A draft whose posting was never acknowledged must not be posted twice.
            let is_its_draft = |it: &&mut Thread| {
                let path = their.place.as_ref().map_or("", |place| &place.path);
                it.state == CommentState::Draft
                    && their.remarks[0].author == account
                    && (it.text.as_str(), &*it.anchor.path.to_string())
                        == (their.remarks[0].text.trim(), path)
            };
            match threads.iter_mut().find(is_its_draft) {
                Some(draft) => take_in(draft, their, &account),
                None => new.push(their),
            }
        }
        if !new.is_empty() {
            new.sort_by_key(|thread| thread.remarks[0].at);
            let (first, present) =
                (before.last().map_or(1, |it| it.id + 1), self.present(workspace, None).await?);
            let made = self.with_placer(workspace, present.clone(), move |placer| {
                let make = |(id, their): (u32, ::forge::Thread)| {
                    let anchor = anchor(placer, &present, their.place.as_ref());
                    let mut thread = Thread::new(id, anchor, String::new(), CommentState::Posted);
                    take_in(&mut thread, their, &account);
                    thread
                };
                Ok((first..).zip(new).map(make).collect::<Vec<_>>())
            });
            threads.extend(made.await?);
        }
        threads.retain(|thread| !before.contains(thread));
        if threads.is_empty() { Ok(()) } else { self.save_threads(&workspace.id, threads).await }
    }

    /// The drafts and replies that wait, placed in the forge's diff between `files`.
    pub(crate) async fn outgoing(
        &self,
        workspace: &Workspace,
        only: Option<Vec<u32>>,
        [base, head]: [SnapshotId; 2],
    ) -> Result<Outgoing> {
        let mut threads = self.threads(&workspace.id).await?;
        threads.retain(|it| {
            it.state.is_unsent() && only.as_ref().is_none_or(|only| only.contains(&it.id))
        });
        let present = Present { base: base.clone(), snapshot: head.clone() };
        self.with_placer(workspace, present, move |placer| {
            let mut outgoing = Outgoing::default();
            let changes = placer.open.snapshots.files_between(&base, &head)?;
            for thread in threads {
                let comment = placer.place_now(thread);
                match (&comment.forge, comment.replies.last()) {
                    (Some(forge), Some(reply)) if !reply.text.is_empty() => {
                        outgoing.replies.push((comment.id, forge.id.clone(), reply.text.clone()));
                    }
                    // Its conversation is with the agent.
                    (_, Some(_)) => {}
                    (_, None) => {
                        let change = changes.iter().find(|it| it.path == comment.path);
                        let old_path = change.map(|it| it.old_path.as_ref().unwrap_or(&it.path));
                        let sides = old_path.map(|old| [(&base, old), (&head, &comment.path)]);
                        match sides.map(|it| on_line(placer, &comment, it)).transpose()?.flatten() {
                            Some(on_line) => outgoing.on_lines.push((comment.id, on_line)),
                            None => outgoing.elsewhere.push((comment.id, paragraph(&comment))),
                        }
                    }
                }
            }
            Ok(outgoing)
        })
        .await
    }

    /// Notes that these were posted. They come back from the forge, as its own.
    pub(crate) async fn posted(&self, workspace: &Workspace, ids: &[u32]) -> Result<()> {
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(&workspace.id).await?;
        threads.retain(|thread| ids.contains(&thread.id) && thread.state.is_unsent());
        for thread in &mut threads {
            thread.state = match thread.replies.pop() {
                Some(_) => CommentState::Posted,
                None => CommentState::Discarded,
            };
        }
        self.save_threads(&workspace.id, threads).await
    }

    /// Counts these files as the last that the person looked at.
    pub(crate) async fn note_looked(
        &self,
        workspace: &Workspace,
        files: [SnapshotId; 2],
    ) -> Result<()> {
        let ([base, snapshot], id) = (files, workspace.id.clone());
        self.core.db(move |db| db.set_looked(&id, &LastReviewed { snapshot, base })).await?;
        self.announce(&workspace.id);
        Ok(())
    }
}

/// Gives a thread the forge's remarks. What the agent and the person said here stays among them.
fn take_in(thread: &mut Thread, theirs: ::forge::Thread, account: &str) {
    let origin =
        |id: String, author: String| Some(ForgeRemark { id, is_own: author == account, author });
    let mut remarks = theirs.remarks.into_iter();
    let Some(first) = remarks.next() else { return };
    let mut has_news = thread.forge.is_none() || thread.is_resolved_on_forge && !theirs.is_resolved;
    (thread.text, thread.forge) = (first.text, origin(theirs.id, first.author));

    let mut unsent = thread.replies.pop_if(|_| thread.state == CommentState::Reopened);
    let mut gone: Vec<_> = thread.replies.iter().filter_map(|it| it.forge.clone()).collect();
    for Remark { id, author, text, at } in remarks {
        let reply = CommentReply { by_agent: false, text, at, forge: origin(id, author) };
        gone.retain(|it| Some(it) != reply.forge.as_ref());
        if let Some(known) = thread.replies.iter_mut().find(|it| it.forge == reply.forge) {
            *known = reply;
            continue;
        }
        let is_own = reply.forge.as_ref().is_some_and(|it| it.is_own);
        unsent.take_if(|it| is_own && it.text == reply.text.trim());
        thread.replies.push(reply);
        has_news = true;
    }
    thread.replies.retain(|reply| reply.forge.as_ref().is_none_or(|it| !gone.contains(it)));

    if let Some(unsent) = unsent {
        thread.replies.push(unsent);
    } else if theirs.is_resolved && (has_news || !thread.is_resolved_on_forge) {
        thread.state = CommentState::Closed;
    } else if has_news {
        thread.state = CommentState::Posted;
    }
    thread.is_resolved_on_forge = theirs.is_resolved;
}

/// The code that a forge's thread was written on. Without its commit, it is about its whole file.
fn anchor(placer: &mut Placer, present: &Present, place: Option<&Place>) -> Anchor {
    let path = place.and_then(|place| RelPath::parse(&place.path).ok()).unwrap_or_default();
    let on_lines = place.and_then(|Place { lines, commit, .. }| {
        let snapshot = match lines.side {
            Side::Old => present.base.clone(),
            Side::New => placer.open.snapshots.tree_of(Some(commit.as_ref()?)).ok()?,
        };
        placer.anchor(snapshot, path.clone(), *lines).ok()
    });
    let snapshot = present.snapshot.clone();
    on_lines.unwrap_or(Anchor { snapshot, path, lines: Lines::default(), quote: Vec::new() })
}

/// The comment on the last of its lines that the forge's diff shows, if it shows any.
fn on_line(
    placer: &Placer,
    comment: &Comment,
    sides: [(&SnapshotId, &RelPath); 2],
) -> Result<Option<LineComment>> {
    if !comment.placed || comment.outdated {
        return Ok(None);
    }
    let shown = placer.open.snapshots.diff_lines(sides)?.into_iter().rfind(|line| {
        let number = if comment.side == Side::New { line.new } else { line.old };
        number.is_some_and(|it| (comment.line..=comment.end_line).contains(&it))
    });
    Ok(shown.map(|line| LineComment {
        path: comment.path.to_string(),
        old_path: sides[0].1.to_string(),
        old_line: line.old,
        new_line: line.new,
        text: model::masked(&comment.text).into_owned(),
    }))
}

/// A comment for the review's own text. It quotes nothing, as the file may be one that is never pushed.
fn paragraph(Comment { path, line, end_line, text, .. }: &Comment) -> String {
    match path.as_bytes().is_empty() {
        true => text.clone(),
        false => format!("`{}`: {text}", place_name(path, *line, *end_line)),
    }
}
