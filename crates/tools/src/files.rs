//! `write`, `edit` and `apply_patch`.

use agent::{Tool, arguments};
use bstr::ByteSlice;
use model::{ToolCall, ToolOutput, ToolSchema};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::batch::{Batch, MAX_FILE_BYTES};
use crate::context::schema;
use crate::edit::Replacement;
use crate::lines::{refuse_binary, split_bom};
use crate::read::{contents, missing};
use crate::{EditStyle, ToolContext, patch};

impl ToolContext {
    /// A whole text file, under the policy of `read`.
    pub async fn read_text(&self, path: String) -> Result<String, String> {
        self.with_files(move |scope| {
            let found = contents(&scope.readable(&path)?, &path, MAX_FILE_BYTES)?;
            let (bytes, _) = found.ok_or_else(|| missing(&path))?;
            refuse_binary(&bytes, &path)?;
            Ok(split_bom(&bytes).1.to_str_lossy().into_owned())
        })
        .await
    }

    pub async fn may_write(&self, path: String) -> Result<(), String> {
        self.with_files(move |scope| scope.writable(&path).map(drop)).await
    }

    /// What `write` does.
    pub async fn write_text(&self, path: String, content: String) -> Result<ToolOutput, String> {
        let stage = move |batch: &mut Batch| {
            let file = batch.file(&path)?;
            let old = file.after.take().unwrap_or_default();
            file.after = Some(saved_like(&old, &content));
            Ok(())
        };
        self.change(stage).await
    }

    /// Writes all that `stage` puts in the batch, or nothing.
    async fn change(
        &self,
        stage: impl FnOnce(&mut Batch) -> Result<(), String> + Send + 'static,
    ) -> Result<ToolOutput, String> {
        self.with_files(|scope| {
            let mut batch = Batch::new(scope);
            stage(&mut batch).map_err(|why| format!("Nothing was written. {why}"))?;
            batch.commit()
        })
        .await
    }
}

pub(crate) struct Write(pub ToolContext, pub EditStyle);

#[derive(Deserialize)]
struct WriteArguments {
    path: String,
    content: String,
}

#[async_trait::async_trait]
impl Tool for Write {
    fn schema(&self) -> ToolSchema {
        let about = "Create a file, with its folders, or replace all of one.";
        let properties = json!({ "path": { "type": "string" }, "content": { "type": "string" } });
        schema("write", about, properties, &["path", "content"])
    }

    fn offered(&self) -> bool {
        !matches!(self.1, EditStyle::Envelope { .. }) && !self.0.policy.read_only
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let WriteArguments { path, content } = arguments(call)?;
        self.0.write_text(path, content).await
    }
}

/// New content with the old file's byte order mark and line endings. `read` shows neither, so a
/// rewrite must not lose them.
fn saved_like(old: &[u8], content: &str) -> Vec<u8> {
    let breaks = old.find_iter("\n").count();
    let all_crlf = breaks > 0 && breaks == old.find_iter("\r\n").count();
    let bom = if content.starts_with('\u{FEFF}') { &[] } else { split_bom(old).0 };
    if all_crlf && !content.contains('\r') {
        [bom, content.replace('\n', "\r\n").as_bytes()].concat()
    } else {
        [bom, content.as_bytes()].concat()
    }
}

pub(crate) struct Edit(pub ToolContext, pub EditStyle);

#[async_trait::async_trait]
impl Tool for Edit {
    fn schema(&self) -> ToolSchema {
        let about = "Replace text in a file. Copy old_text exactly from the file, with enough \
                     around it to occur only once.";
        let properties = json!({
            "path": { "type": "string" },
            "old_text": { "type": "string" },
            "new_text": { "type": "string" },
            "replace_all": { "type": "boolean", "description": "Replace every occurrence" },
        });
        schema("edit", about, properties, &["path", "old_text", "new_text"])
    }

    fn offered(&self) -> bool {
        self.1 == EditStyle::Replace && !self.0.policy.read_only
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let replacement: Replacement = arguments(call)?;
        self.0.change(move |batch| replacement.stage(batch)).await
    }
}

pub(crate) struct ApplyPatch(pub ToolContext, pub EditStyle);

const ENVELOPE: &str = "Add, change, move or delete files: all of them or none.
*** Begin Patch
*** Add File: path
+line
*** Update File: path
*** Move to: new/path (optional)
@@ a line above, such as the function's first (optional)
 context
-removed
+added
*** Delete File: path
*** End Patch
Give about three lines of context each side, and hunks in file order.";

const UNIFIED_DIFF: &str = "Change files with a unified diff: all of them or none.
--- a/path
+++ b/path
@@ -12,3 +12,3 @@
 context
-removed
+added
Copy about three lines of context each side exactly; line numbers may be rough. \
Use /dev/null as the old path to add a file, or as the new path to delete one.";

#[async_trait::async_trait]
impl Tool for ApplyPatch {
    fn schema(&self) -> ToolSchema {
        let about = if self.1 == EditStyle::UnifiedDiff { UNIFIED_DIFF } else { ENVELOPE };
        let free_form = self.1 == EditStyle::Envelope { free_form: true };
        ToolSchema {
            grammar: free_form.then(|| include_str!("patch/envelope.lark").to_owned()),
            ..schema("apply_patch", about, json!({ "patch": { "type": "string" } }), &["patch"])
        }
    }

    fn offered(&self) -> bool {
        self.1 != EditStyle::Replace && !self.0.policy.read_only
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let text = patch::text_of(call)?;
        let stage = move |batch: &mut Batch| {
            patch::parse(&text)?.iter().try_for_each(|file| file.stage(batch))
        };
        self.0.change(stage).await
    }
}
