//! OpenSpec's deltas: files that restate some of a spec's requirements until they are archived.

use model::{RelPath, Result};
use pulldown_cmark::HeadingLevel;

use crate::claims::{Block, blocks, requirement_named, words};
use crate::{Spec, Step, Text, Version, imported};

#[derive(Debug, PartialEq)]
pub(crate) struct Requirement {
    /// In lower case.
    pub(crate) name: String,
    words: String,
    pub(crate) is_removed: bool,
}

impl Requirement {
    /// What a delta said before stands in place of the spec's own words.
    fn is_news(&self, in_deltas: &[Self], in_spec: &[Self]) -> bool {
        let is_restated = in_deltas.iter().any(|it| it.name == self.name);
        !if is_restated { in_deltas } else { in_spec }.contains(self)
    }
}

/// The requirements in a spec or a delta. A heading with nothing under it says nothing.
pub(crate) fn requirements(text: &Text) -> Vec<Requirement> {
    if !text.whole.contains("Requirement:") {
        return Vec::new();
    }
    let (mut all, mut is_open, mut is_removed) = (Vec::new(), false, false);
    for Block { text, heading, .. } in blocks(text.body()) {
        if let Some(level) = heading.filter(|level| *level <= HeadingLevel::H3) {
            if level < HeadingLevel::H3 {
                is_removed = text.to_lowercase().starts_with("removed");
            }
            let name = requirement_named(&text);
            is_open = name.is_some();
            all.extend(name.map(|name| Requirement { name, words: String::new(), is_removed }));
        } else if let Some(last) = all.last_mut().filter(|_| is_open) {
            last.words += &words(&text);
        }
    }
    all.retain(|it| it.is_removed || !it.words.is_empty());
    all
}

/// The names of the requirements that a delta's new version gives other words than they had there,
/// or else in the spec, which `said` these.
pub(crate) fn edited(versions: [&Text; 2], said: &[Requirement]) -> Vec<String> {
    let [old, new] = versions.map(requirements);
    new.into_iter().filter(|it| it.is_news(&old, said)).map(|it| it.name).collect()
}

/// What the deltas in a step do to one spec.
#[derive(Default)]
pub(crate) struct Deltas {
    /// The requirements that they give other words than they had.
    pub(crate) updated: Vec<Requirement>,
    /// The names of those whose update is taken away, with the spec's old words left to stand.
    pub(crate) withdrawn: Vec<String>,
}

impl Step<'_> {
    pub(crate) fn deltas_of(&self, spec: &Spec) -> Result<Deltas> {
        let is_delta = |path: &&RelPath| imported::updated_by(path).as_ref() == Some(&spec.id);
        let paths: Vec<_> = self.changed.iter().filter(is_delta).collect();
        if paths.is_empty() {
            return Ok(Deltas::default());
        }
        let read = |version: Version, paths: &[&RelPath]| -> Result<Vec<_>> {
            let files =
                paths.iter().map(|path| (version.read)(path)).collect::<Result<Vec<_>>>()?;
            Ok(files
                .into_iter()
                .flat_map(|it| requirements(&Text::of(&it.unwrap_or_default())))
                .collect())
        };
        let (old, new) = (read(self.before, &paths)?, read(self.after, &paths)?);
        let (said, says) = (read(self.before, &[&spec.path])?, read(self.after, &[&spec.path])?);
        let has = |all: &[Requirement], name: &str| all.iter().any(|it| it.name == name);
        let withdrawn = old.iter().filter(|it| {
            !has(&new, &it.name)
                && !it.is_removed
                && said.iter().any(|own| own.name == it.name && own != *it && says.contains(own))
        });
        Ok(Deltas {
            withdrawn: withdrawn.map(|it| it.name.clone()).collect(),
            updated: new.into_iter().filter(|it| it.is_news(&old, &said)).collect(),
        })
    }
}
