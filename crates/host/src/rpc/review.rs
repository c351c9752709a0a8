//! The handlers for reviewing, undoing and landing.

use async_trait::async_trait;
use model::{BaseChange, Conflict, Landing, Replayed, Result, Step, Workspace};
use protocol::*;

use super::Session;
use crate::history::{Direction, Selection};

#[async_trait]
impl ReviewMethods for Session {
    async fn review_scopes(&self, params: InWorkspace) -> Result<ReviewScopes> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.scopes(workspace).await
    }

    async fn review_files(&self, params: ListReview) -> Result<Review> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.files(workspace, params).await
    }

    async fn review_hunks(&self, params: AtDiff) -> Result<Vec<ReviewHunk>> {
        self.host.reviews.hunks(self.workspace(&params.workspace).await?, params).await
    }

    async fn review_flags(&self, params: AtChange) -> Result<Flags> {
        self.host.reviews.flags(self.workspace(&params.workspace).await?, params).await
    }

    async fn review_tour(&self, params: AtChange) -> Result<Tour> {
        self.host.reviews.tour(&self.workspace(&params.workspace).await?, params).await
    }

    async fn review_narrate(&self, params: AtChapter) -> Result<Explanation> {
        let workspace = self.workspace(&params.change.workspace).await?;
        self.host.reviews.narrate(workspace, params, &self.environment().await).await
    }

    async fn review_explain(&self, params: AskAboutLines) -> Result<Explanation> {
        let workspace = self.workspace(&params.change.workspace).await?;
        self.host.reviews.explain(workspace, params, &self.environment().await).await
    }

    async fn review_ignore(&self, params: AtPath) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.ignore(workspace, params.path).await.map(|()| Nothing {})
    }

    async fn review_viewed(&self, params: MarkViewed) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.mark_viewed(workspace, params).await.map(|()| Nothing {})
    }
}

#[async_trait]
impl CommentMethods for Session {
    async fn review_comments(&self, params: ListComments) -> Result<Vec<Comment>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.comments(workspace, params).await
    }

    async fn review_comment(&self, params: NewComment) -> Result<Comment> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.draft_comment(&workspace, params, None).await
    }

    async fn review_place(&self, params: PlaceLines) -> Result<model::Lines> {
        self.host.reviews.place_lines(&self.workspace(&params.workspace).await?, params).await
    }

    async fn review_write(&self, params: WriteComment) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.write(workspace.id, params).await.map(|()| Nothing {})
    }

    async fn review_close(&self, params: AtComment) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.close(workspace.id, params.id).await.map(|()| Nothing {})
    }

    async fn review_send(&self, params: SendReview) -> Result<SentReview> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.reviews.send(workspace, params, self.initiator()).await
    }
}

#[async_trait]
impl HistoryMethods for Session {
    async fn history_list(&self, params: InWorkspace) -> Result<Vec<Step>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.history.steps(&workspace).await
    }

    async fn history_undo(&self, params: AtSteps) -> Result<Replayed> {
        self.replay(params, Direction::Undo).await
    }

    async fn history_plan(&self, params: PlanUndo) -> Result<UndoPlan> {
        let workspace = self.workspace(&params.workspace).await?;
        let selection = params.since.map_or_else(|| selection(params.steps), Selection::Since);
        self.host.history.plan_undo(&workspace, selection).await
    }

    async fn history_redo(&self, params: AtSteps) -> Result<Replayed> {
        self.replay(params, Direction::Redo).await
    }

    async fn history_go_back(&self, params: GoBack) -> Result<WentBack> {
        self.host.workflow.controls.go_back(params).await
    }

    async fn history_revert(&self, params: Revert) -> Result<Replayed> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.history.revert(&workspace, params).await
    }
}

#[async_trait]
impl LandingMethods for Session {
    async fn workspace_land(&self, params: Land) -> Result<Landing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.land(&workspace, params, self.initiator()).await
    }

    async fn workspace_update(&self, params: InWorkspace) -> Result<BaseChange> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.update(&workspace, self.initiator()).await
    }

    async fn workspace_conflicts(&self, params: InProject) -> Result<Vec<Collision>> {
        let project = self.project(params.project).await?;
        self.host.landings.collisions(&project.id, true).await
    }

    async fn workspace_retarget(&self, params: Retarget) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.retarget(&workspace, params.base, &self.initiator()).await
    }

    async fn conflict_list(&self, params: InWorkspace) -> Result<Vec<Conflict>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workspaces.conflicts(&workspace).await
    }

    async fn conflict_abort(&self, params: InWorkspace) -> Result<BaseChange> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.landings.abort_merge(&workspace).await
    }

    async fn conflict_resolve(&self, params: ResolveConflict) -> Result<Vec<Conflict>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.landings.resolve(&workspace, params.path, params.side).await
    }

    async fn landing_plan(&self, params: PlanLanding) -> Result<LandingPlan> {
        let workspace = self.workspace(&params.workspace).await?;
        let unfinished = self.host.workflow.states.summary(&workspace.id).await?.reason;
        Ok(LandingPlan { unfinished, ..self.host.landings.plan(workspace, params.onto).await? })
    }

    async fn landing_draft(&self, params: InWorkspace) -> Result<DraftedMessage> {
        let workspace = self.workspace(&params.workspace).await?;
        Ok(self.host.landings.draft_message(workspace, &self.environment().await).await)
    }

    async fn landing_undo(&self, params: InWorkspace) -> Result<BaseChange> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.landings.undo(&workspace).await
    }

    async fn landing_ask_to_fix(&self, params: AskToFix) -> Result<AskedToFix> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.controls.ask_to_fix(workspace, params, self.initiator()).await
    }
}

#[async_trait]
impl TryoutMethods for Session {
    async fn tryout_start(&self, params: InWorkspace) -> Result<Replayed> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.landings.start_tryout(&workspace).await
    }

    async fn tryout_end(&self, params: EndTryout) -> Result<Replayed> {
        let project = self.project(params.project).await?;
        self.host.landings.end_tryout(&project.id, params.keep.unwrap_or_default()).await
    }
}

impl Session {
    async fn replay(
        &self,
        AtSteps { workspace, steps, keep }: AtSteps,
        direction: Direction,
    ) -> Result<Replayed> {
        let workspace = self.workspace(&workspace).await?;
        self.host
            .history
            .replay(&workspace, selection(steps), direction, keep.unwrap_or_default())
            .await
    }
}

fn selection(steps: Option<Vec<u32>>) -> Selection {
    steps.map_or(Selection::Latest, Selection::Steps)
}
