//! `/spec-first`. It is autopilot's approval without the autopilot: the chat has a role that cannot
//! write until the person approves, and the approved text is recorded as its plan.

use model::{
    ChatNotice, Delivery, Error, ErrorCode, RelPath, Result, SpecRef, Stage, UserMessage,
    Workspace, masked,
};
use protocol::{ApprovePlan, Event, TaskSpec};
use sha2::{Digest, Sha256};
use specs::{Spec, Text};
use store::Chat;

use super::Workflow;
use crate::chat::{Initiator, SPEC_WRITER};

const TASK_SPEC: &str = "task-spec";

struct Standing {
    chat: Chat,
    /// The task spec, with its text now.
    draft: Option<(SpecRef, Text)>,
    /// None while the chat waits for an approval.
    approved: Option<Text>,
}

impl Standing {
    fn body(&self) -> &str {
        self.draft.as_ref().map_or("", |(_, text)| text.body().trim())
    }

    fn mark(&self) -> String {
        format!("{:x}", Sha256::digest(self.body()))
    }
}

impl Workflow {
    pub(crate) async fn task_spec(&self, workspace: &Workspace) -> Result<Option<TaskSpec>> {
        let Some(standing) = self.spec_standing(workspace).await? else { return Ok(None) };
        let (now, mark) = (standing.body(), standing.mark());
        let then = standing.approved.as_ref().map_or(now, |text| text.body().trim());
        let [old, new] = [then, now].map(|body| format!("{body}\n"));
        let options = syntax::DiffOptions { ignore_whitespace: true, ..Default::default() };
        Ok(Some(TaskSpec {
            points: specs::acceptance_points(then),
            changes: syntax::compare(&RelPath::default(), old.as_bytes(), new.as_bytes(), &options)
                .hunks,
            is_approved: standing.approved.is_some(),
            spec: standing.draft.map(|(spec, _)| spec),
            chat: standing.chat.id,
            mark,
        }))
    }

    /// Approves what waits in a workspace. Returns the task spec, unless it was an autopilot's plan.
    pub(crate) async fn approve(
        &self,
        workspace: &Workspace,
        mark: Option<String>,
        initiator: Initiator,
    ) -> Result<Option<SpecRef>> {
        let (chats, _approving) = (&self.services.chats, self.services.core.lifetime.defer_quit());
        let standing = self.spec_standing(workspace).await?;
        if mark.is_none() && standing.as_ref().is_none_or(|it| it.approved.is_some()) {
            let has_plan =
                |chat: &Chat| chat.autopilot.as_ref().is_some_and(|it| it.stage == Stage::Approval);
            if let Some(chat) = chats.in_workspace(&workspace.id).await?.into_iter().rfind(has_plan)
            {
                return self
                    .autopilots
                    .approve(ApprovePlan { chat: chat.id, steps: None }, initiator)
                    .await
                    .map(|()| None);
            }
        }
        let nothing = || {
            Error::not_found("No task spec is waiting for approval.")
                .hint("Ask for one with /spec-first. It is a spec of type `task-spec` in .signalbox/context.")
        };
        let standing = standing.ok_or_else(nothing)?;
        if mark.is_some_and(|mark| mark != standing.mark()) {
            return Err(Error::invalid("The task spec has changed since you read it.")
                .hint("Read it again, then approve."));
        }
        let Standing { chat, draft, approved } = standing;
        let ((spec, text), id) = (draft.ok_or_else(nothing)?, chat.id.clone());
        let record = move |db: &store::Database| {
            db.set_approved_plan(&id, &text.whole)?;
            db.set_role(&id, None)
        };
        if approved.is_some() {
            self.services.core.db(record).await?;
        } else if chats.change_if_idle(&chat, record).await? {
            let text = format!(
                "The person approved the plan.\nIt is the task spec {}. You can write again: build what it says.",
                spec.path
            );
            chats
                .send(
                    &chat.id,
                    UserMessage::notice(ChatNotice::PlanApproved, text),
                    Delivery::FollowUp,
                    initiator,
                )
                .await?;
        } else {
            return Err(Error::new(
                ErrorCode::Busy,
                "The agent is still at work on the task spec.",
            )
            .hint("Let it finish, then read it."));
        }
        self.announce_task_spec(&chat).await;
        Ok(Some(spec))
    }

    pub(crate) async fn leave_spec_first(&self, workspace: &Workspace) -> Result<()> {
        if let Some(Standing { chat, approved: None, .. }) = self.spec_standing(workspace).await? {
            let id = chat.id.clone();
            self.services.core.db(move |db| db.set_role(&id, None)).await?;
            self.announce_task_spec(&chat).await;
        }
        Ok(())
    }

    async fn announce_task_spec(&self, chat: &Chat) {
        self.services.chats.announce_state(&chat.id).await;
        self.services.core.bus.publish(Event::FilesChanged { workspace: chat.workspace.clone() });
    }

    /// Of the latest chat that waits for an approval, or else has had one.
    async fn spec_standing(&self, workspace: &Workspace) -> Result<Option<Standing>> {
        let id = workspace.id.clone();
        let found = self.services.core.db(move |db| {
            let mut chats = db.chats(Some(&id))?;
            chats.sort_by_key(|chat| (chat.role.as_deref() == Some(SPEC_WRITER), chat.updated_at));
            for chat in chats.into_iter().rev() {
                if chat.role.as_deref() == Some(SPEC_WRITER) {
                    return Ok(Some((chat, None)));
                }
                let plan = db.approved_plan(&chat.id)?.map(|plan| Text::of(plan.as_bytes()));
                let spec = plan.as_ref().and_then(|plan| Spec::read(&RelPath::default(), plan));
                if let Some(spec) = spec.filter(|it| it.kind == TASK_SPEC) {
                    return Ok(Some((chat, plan.map(|plan| (spec.id, plan)))));
                }
            }
            Ok(None)
        });
        let Some((chat, approved)) = found.await? else { return Ok(None) };
        let ((id, approved), root): ((Option<String>, _), _) =
            (approved.unzip(), workspace.path.clone());
        let draft = self.services.specs.view(workspace, move |index, graph| {
            let drafts = graph.specs().filter(|it| it.kind == TASK_SPEC && it.path.is_context());
            let written =
                |spec: &&Spec| spec.path.under(&root).metadata().and_then(|it| it.modified()).ok();
            let draft = match &id {
                Some(id) => graph.named(id),
                None => {
                    drafts.filter(|it| it.status.as_deref() != Some("done")).max_by_key(written)
                }
            };
            // As it would be recorded.
            draft
                .map(|it| Ok((it.reference(), Text::of(masked(&index.text(it)?.whole).as_bytes()))))
                .transpose()
        });
        Ok(Some(Standing { chat, draft: draft.await?, approved }))
    }
}
