//! What the viewer shows besides a file's text: its colours, its outline and its preview.

use model::{Error, ErrorCode, RelPath, Result, Span};
use protocol::{FileContent, FileVersion, Highlighted, Opening, Outline, Preview};

use syntax::DataFormat;

use super::{Code, Location, files};

/// The longest text that is previewed. A preview is drawn whole, so more would stall the window.
const MAX_PREVIEW_BYTES: usize = 256 << 10;
/// How much of a long file is sent first: several screens of code.
const OPENING_BYTES: usize = 16 << 10;

impl Code {
    pub(crate) async fn opening(&self, at: Location) -> Result<Opening> {
        at.with(|root, path| Ok(opening(files::read(root, path)?))).await
    }

    pub(crate) async fn version(&self, at: Location) -> Result<FileVersion> {
        let version = |_: &RelPath, _: &str, version| Ok(FileVersion { version });
        self.with_text(at, version).await
    }

    pub(crate) async fn highlight(&self, at: Location, near: Option<u32>) -> Result<Highlighted> {
        self.with_text(at, move |path, text, version| {
            let spans = match near {
                Some(line) => syntax::highlight_near(path, text, line),
                None => syntax::highlight(path, text),
            };
            Ok(pack(version.unwrap_or_default(), &spans))
        })
        .await
    }

    pub(crate) async fn outline(&self, at: Location) -> Result<Outline> {
        self.with_text(at, |path, text, _| Ok(Outline { symbols: syntax::outline(path, text) }))
            .await
    }

    pub(crate) async fn preview(&self, at: Location) -> Result<Preview> {
        self.with_text(at, |path, text, _| {
            let format = DataFormat::of(path);
            // A table and a notebook's outputs are cut by themselves.
            if text.len() > MAX_PREVIEW_BYTES && matches!(format, None | Some(DataFormat::Json)) {
                return Err(Error::new(ErrorCode::TooLarge, "A file over 256 KiB has no preview.")
                    .hint("Read its source."));
            }
            let passages = format
                .map_or_else(|| Ok(syntax::document(path, text)), |it| it.preview(path, text));
            Ok(Preview { passages: passages? })
        })
        .await
    }

    /// Runs `work` on a file's text. One that is gone, or is not text, counts as empty and has no version.
    async fn with_text<T: Send + 'static>(
        &self,
        at: Location,
        work: impl FnOnce(&RelPath, &str, Option<String>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        at.with(|root, path| match files::read(root, path)? {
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
        && text.len() > MAX_PREVIEW_BYTES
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
