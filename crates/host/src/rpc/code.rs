//! The handlers for reading code and specs.

use async_trait::async_trait;
use model::{Document, Image, Result};
use protocol::*;

use super::Session;
use crate::code::Location;

#[async_trait]
impl FolderMethods for Session {
    async fn folder_list(&self, params: ProjectPath) -> Result<Folders> {
        self.host.code.folders(self.resolve(params.path)?).await
    }
}

#[async_trait]
impl EditorMethods for Session {
    async fn editor_list(&self, _: Nothing) -> Result<Vec<Editor>> {
        self.host.code.editors(self.environment().await).await
    }

    async fn editor_open(&self, params: OpenEditor) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host
            .code
            .open_in_editor(workspace, params, self.environment().await)
            .await
            .map(|()| Nothing {})
    }

    async fn workspace_reveal(&self, params: Reveal) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host
            .code
            .reveal(workspace, params.editor, self.environment().await)
            .await
            .map(|()| Nothing {})
    }
}

#[async_trait]
impl FileMethods for Session {
    async fn file_list(&self, params: AtPath) -> Result<Vec<FolderEntry>> {
        self.host.code.list(self.location(params).await?).await
    }

    async fn file_read(&self, params: AtPath) -> Result<FileContent> {
        self.host.code.read(self.location(params).await?).await
    }

    async fn file_dropped_image(&self, params: FileUrl) -> Result<Image> {
        self.host.code.dropped_image(params.url).await
    }

    async fn file_dropped_document(&self, params: FileUrl) -> Result<Document> {
        self.host.code.dropped_document(params.url, &self.environment().await).await
    }

    async fn file_document(&self, params: FileBytes) -> Result<Document> {
        self.host.code.document(params, &self.environment().await).await
    }
}

#[async_trait]
impl ViewerMethods for Session {
    async fn file_opening(&self, params: AtPath) -> Result<Opening> {
        self.host.code.opening(self.location(params).await?).await
    }

    async fn file_version(&self, params: AtPath) -> Result<FileVersion> {
        self.host.code.version(self.location(params).await?).await
    }

    async fn file_highlight(&self, params: Highlight) -> Result<Highlighted> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.code.highlight(Location { workspace, path: params.path }, params.near).await
    }

    async fn file_outline(&self, params: AtPath) -> Result<Outline> {
        self.host.code.outline(self.location(params).await?).await
    }

    async fn file_preview(&self, params: AtPath) -> Result<Preview> {
        self.host.code.preview(self.location(params).await?).await
    }
}

#[async_trait]
impl SearchMethods for Session {
    async fn search_files(&self, params: SearchFiles) -> Result<FoundFiles> {
        let workspace = self.workspace(&params.workspace).await?;
        let open = self.host.workspaces.repository(&workspace.project).await?;
        self.searches.files(workspace, params, open).await
    }

    async fn search_symbols(&self, params: SearchFiles) -> Result<FoundSymbols> {
        let workspace = self.workspace(&params.workspace).await?;
        self.searches.symbols(workspace, params).await
    }

    async fn search_rank(&self, params: Rank) -> Result<Vec<Ranked>> {
        self.searches.rank(params).await
    }

    async fn search_text(&self, params: SearchText) -> Result<FoundText> {
        let workspace = self.workspace(&params.workspace).await?;
        self.searches.text(workspace, params).await
    }

    async fn search_start(&self, params: SearchText) -> Result<AtSearch> {
        let workspace = self.workspace(&params.workspace).await?;
        self.searches.start(workspace, params).await
    }

    async fn search_next(&self, params: AtSearch) -> Result<SearchPage> {
        self.searches.next(params).await
    }

    async fn search_cancel(&self, params: AtSearch) -> Result<Nothing> {
        self.searches.cancel(params);
        Ok(Nothing {})
    }
}

#[async_trait]
impl DiffMethods for Session {
    async fn diff_file(&self, params: DiffFile) -> Result<FileDiff> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.code.diff(workspace, params).await
    }
}

#[async_trait]
impl SpecMethods for Session {
    async fn spec_tree(&self, params: InWorkspace) -> Result<SpecTree> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.tree(&workspace).await
    }

    async fn spec_page(&self, params: AtPath) -> Result<SpecPage> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.page(&workspace, params.path).await
    }

    async fn spec_picture(&self, params: AtPath) -> Result<SpecPicture> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.picture(&workspace, params.path).await
    }

    async fn spec_of_file(&self, params: AtPath) -> Result<FileSpecs> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.of_file(&workspace, params.path).await
    }

    async fn spec_review(&self, params: InWorkspace) -> Result<SpecReview> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.review(&workspace).await
    }

    async fn spec_confirm(&self, params: ConfirmSpec) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.confirm(&workspace, params).await.map(|()| Nothing {})
    }

    async fn spec_relink(&self, params: AtClaim) -> Result<model::Replayed> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.relink(&workspace, params.mark).await
    }

    async fn spec_coverage(&self, params: InWorkspace) -> Result<SpecCoverage> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.specs.coverage(&workspace).await
    }

    async fn spec_advise(&self, params: AtSpec) -> Result<SpecAdvice> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.advise(&workspace, params.id, &self.environment().await).await
    }

    async fn spec_task(&self, params: InWorkspace) -> Result<Option<TaskSpec>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.task_spec(&workspace).await
    }

    async fn spec_approve(&self, params: ApproveSpec) -> Result<Option<model::SpecRef>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.approve(&workspace, params.mark, self.initiator()).await
    }

    async fn spec_leave(&self, params: InWorkspace) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.leave_spec_first(&workspace).await.map(|()| Nothing {})
    }
}

impl Session {
    async fn location(&self, AtPath { workspace, path }: AtPath) -> Result<Location> {
        Ok(Location { workspace: self.workspace(&workspace).await?, path })
    }
}

#[async_trait]
impl NavigationMethods for Session {
    async fn code_definition(&self, params: AtName) -> Result<Locations> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.navigation.definition(workspace, params, self.environment().await).await
    }

    async fn code_references(&self, params: AtName) -> Result<Locations> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.navigation.references(workspace, params, self.environment().await).await
    }

    async fn code_callers(&self, params: AtFunction) -> Result<Locations> {
        let workspace = self.workspace(&params.at.workspace).await?;
        self.host.navigation.callers(workspace, params, self.environment().await).await
    }

    async fn code_hover(&self, params: AtName) -> Result<Hover> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.navigation.hover(workspace, params, self.environment().await).await
    }

    async fn code_diagnostics(&self, params: ListDiagnostics) -> Result<Diagnostics> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.navigation.diagnostics(workspace, params, self.environment().await).await
    }

    async fn code_origin(&self, params: AtLine) -> Result<LineOrigin> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.navigation.origin(workspace, params).await
    }
}
