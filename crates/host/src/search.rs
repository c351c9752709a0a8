//! Finding files by name.

use std::cmp::Reverse;
use std::path::Path;

use model::{Error, ErrorCode, RelPath, Result};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use protocol::{FoundFiles, SearchFiles, SearchMethods};

use crate::{Session, blocking};

const MOST_QUERY_BYTES: usize = 1_000;
const MOST_PATHS: usize = 50;

#[async_trait::async_trait]
impl SearchMethods for Session {
    async fn search_files(
        &self,
        SearchFiles { workspace, query }: SearchFiles,
    ) -> Result<FoundFiles> {
        if query.len() > MOST_QUERY_BYTES {
            return Err(Error::new(ErrorCode::TooLarge, "The query is over 1,000 bytes.")
                .hint("A few letters of the file's name are enough."));
        }
        let root = self.workspace(&workspace).await?.path;
        blocking(move || Ok(FoundFiles { paths: best_paths(&root, &query) })).await
    }
}

fn best_paths(root: &Path, query: &str) -> Vec<RelPath> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut letters) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut letters), &mut matcher);

    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).ignore(false).parents(false).filter_entry(|it| it.file_name() != ".git");
    let files = walk.build().flatten().filter(|it| it.file_type().is_some_and(|it| !it.is_dir()));
    let mut ranked: Vec<_> = files
        .filter_map(|file| {
            let path = RelPath::below(root, file.path())?;
            let text = path.to_string();
            // A match in the file's own name beats one spread over its folders.
            let points = score(&text)? + score(&file.file_name().to_string_lossy()).unwrap_or(0);
            Some(((Reverse(points), text.len(), text), path))
        })
        .collect();
    ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    ranked.into_iter().take(MOST_PATHS).map(|(_, path)| path).collect()
}
