//! What the viewer shows besides a file's text: its colours, its outline and its preview.

use model::{Error, ErrorCode, RelPath, Result, Span};
use protocol::{
    AtPath, FileContent, FileVersion, Highlight, Highlighted, Opening, Outline, Preview,
    ViewerMethods,
};

use crate::{Session, files};

/// A preview is drawn whole, so a longer one would stall the window.
const MOST_PREVIEW_BYTES: usize = 256 << 10;
/// Several screens of code.
const OPENING_BYTES: usize = 16 << 10;

#[async_trait::async_trait]
impl ViewerMethods for Session {
    async fn file_opening(&self, at: AtPath) -> Result<Opening> {
        self.at_path(at, |root, path| Ok(opening(files::read(root, path)?))).await
    }

    async fn file_version(&self, at: AtPath) -> Result<FileVersion> {
        let version = |_: &RelPath, _: &str, version| Ok(FileVersion { version });
        self.with_text(at, version).await
    }

    async fn file_highlight(&self, params: Highlight) -> Result<Highlighted> {
        let Highlight { workspace, path, near } = params;
        self.with_text(AtPath { workspace, path }, move |path, text, version| {
            let spans = match near {
                Some(line) => syntax::highlight_near(path, text, line),
                None => syntax::highlight(path, text),
            };
            Ok(pack(version.unwrap_or_default(), &spans))
        })
        .await
    }

    async fn file_outline(&self, at: AtPath) -> Result<Outline> {
        self.with_text(at, |path, text, _| Ok(Outline { symbols: syntax::outline(path, text) }))
            .await
    }

    async fn file_preview(&self, at: AtPath) -> Result<Preview> {
        self.with_text(at, |path, text, _| {
            if text.len() > MOST_PREVIEW_BYTES {
                return Err(Error::new(
                    ErrorCode::TooLarge,
                    "Markdown over 256 KiB has no preview.",
                )
                .hint("Read its source."));
            }
            Ok(Preview { passages: syntax::document(path, text) })
        })
        .await
    }
}

impl Session {
    /// A file that is gone, or is not text, counts as empty and has no version.
    async fn with_text<T: Send + 'static>(
        &self,
        at: AtPath,
        work: impl FnOnce(&RelPath, &str, Option<String>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.at_path(at, |root, path| match files::read(root, path)? {
            FileContent::Text { text, version, .. } => work(path, &text, Some(version)),
            _ => work(path, "", None),
        })
        .await
    }
}

fn opening(mut content: FileContent) -> Opening {
    let mut cut = false;
    // What may have a preview comes whole.
    if let FileContent::Text { text, .. } = &mut content
        && text.len() > MOST_PREVIEW_BYTES
    {
        let most = text.floor_char_boundary(OPENING_BYTES);
        text.truncate(text[..most].rfind('\n').unwrap_or(most));
        cut = true;
    }
    Opening { content, cut }
}

fn pack(version: String, spans: &[Span]) -> Highlighted {
    let (mut classes, mut runs, mut end) = (Vec::new(), Vec::with_capacity(3 * spans.len()), 0);
    for Span(from, to, class) in spans {
        let place = classes.iter().position(|known| known == class).unwrap_or_else(|| {
            classes.push(*class);
            classes.len() - 1
        });
        runs.extend([from - end, to - from, place as u32]);
        end = *to;
    }
    Highlighted { version, classes, runs }
}
