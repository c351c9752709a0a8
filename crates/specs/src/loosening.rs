//! The changes that leave code held by less than before.

use std::collections::BTreeMap;

use model::{RelPath, Result};
use toml_edit::{DocumentMut, Item};

use crate::code::marked_generated;
use crate::imported::DELTA;
use crate::{Finding, Spec, Step, Version};

const MAX_NAMED: usize = 3;

impl Step<'_> {
    /// All but a dropped link, which is found with its claim.
    pub(crate) fn loosened(&self) -> Result<Vec<Finding>> {
        let mut found = Vec::new();
        // A delta ends by being merged into its spec and archived.
        for old in self.changed_specs().filter(|spec| spec.kind != DELTA) {
            let sentence = match self.successor(old) {
                Some(new) if new.holds() => continue,
                _ if !old.governs() && old.rules.is_empty() && !self.before.has_claims(old)? => {
                    continue;
                }
                Some(Spec { status: Some(status), id, .. }) if !id.is_empty() => {
                    format!("Its status becomes `{status}`, so it no longer drifts.")
                }
                _ => "It is deleted, or is no longer a spec.".to_owned(),
            };
            found.push(Finding::loosened(old, sentence, self.before.words_of(old)?.as_bytes()));
        }
        found.extend(self.opened_gate()?);
        if !self.changes_reach() {
            return Ok(found);
        }
        let files = (self.files)()?;
        found.extend(self.loosened_rules(&files));
        found.extend(self.ungoverned(&files)?);
        Ok(found)
    }

    /// The step turns the gate off. That is put to the first spec that holds any code.
    fn opened_gate(&self) -> Result<Option<Finding>> {
        let file = RelPath::parse(".signalbox/project.toml")?;
        let is_on = |version: Version| -> Result<bool> {
            let settings =
                version.source(&file)?.and_then(|it| it.text.parse::<DocumentMut>().ok());
            Ok(settings.is_some_and(|it| {
                it.get("require_fresh_specs").and_then(Item::as_bool) == Some(true)
            }))
        };
        if !self.has_changed(&file) || !is_on(self.before)? || is_on(self.after)? {
            return Ok(None);
        }
        let holds_code = |it: &&Spec| {
            it.holds() && (it.governs() || !it.rules.is_empty() || !it.claims().is_empty())
        };
        let sentence =
            "The project no longer requires fresh specs, so drift from any spec could land.";
        Ok(self
            .after
            .graph
            .specs()
            .find(holds_code)
            .map(|it| Finding::loosened(it, sentence.to_owned(), &[])))
    }

    /// Whether a spec or an attribute has changed in a way that could free files.
    fn changes_reach(&self) -> bool {
        let reach = |spec: &Spec| {
            let globs =
                spec.paths.iter().flatten().map(|(glob, _)| glob.clone()).collect::<Vec<_>>();
            (
                spec.governs(),
                spec.paths.is_some(),
                globs,
                spec.id.clone(),
                format!("{:?}", spec.rules),
            )
        };
        self.changed.iter().any(|path| {
            let [old, new] = [self.before, self.after].map(|it| {
                it.graph.at(path).filter(|it| it.governs() || !it.rules.is_empty()).map(reach)
            });
            old != new || path.file_name() == b".gitattributes"
        })
    }

    fn loosened_rules(&self, files: &[RelPath]) -> Vec<Finding> {
        let mut found = Vec::new();
        for rule @ (old, forbidden) in self.before.graph.forbidden() {
            let Some(new) = self.successor(old).filter(|it| it.holds()) else { continue };
            let pattern = forbidden.pattern.as_str();
            let heirs: Vec<_> =
                new.rules.iter().filter(|it| it.pattern.as_str() == pattern).collect();
            let is_freed = |path: &&RelPath| {
                self.before.graph.applies(rule, path)
                    && self.after.graph.at(path).is_none()
                    && !heirs.iter().any(|it| self.after.graph.applies((new, it), path))
            };
            let freed: Vec<_> = files.iter().filter(is_freed).collect();
            // An exception for a file that is still to be written frees none today.
            let known = |glob: &&crate::govern::Pattern| {
                old.rules.iter().flat_map(|it| &it.except).any(|it| it.literal == glob.literal)
            };
            let excepted: Vec<_> = heirs
                .iter()
                .flat_map(|it| &it.except)
                .filter(|glob| !known(glob))
                .map(ToString::to_string)
                .collect();
            if heirs.is_empty() {
                found.push(Finding::loosened(
                    new,
                    format!("It drops the rule against `{pattern}`."),
                    &[],
                ));
            } else if !freed.is_empty() {
                found.push(about_files(
                    new,
                    &format!("Its rule against `{pattern}` no longer covers"),
                    &freed,
                ));
            } else if !excepted.is_empty() {
                found.push(Finding::loosened(
                    new,
                    format!("Its rule against `{pattern}` now excepts {}.", excepted.join(", ")),
                    &[],
                ));
            }
        }
        found
    }

    /// The files that a spec without claims drifted by, and now would not.
    fn ungoverned(&self, files: &[RelPath]) -> Result<Vec<Finding>> {
        let has_attributes = self.changed.iter().any(|path| path.file_name() == b".gitattributes");
        let mut freed = BTreeMap::<_, Vec<_>>::new();
        for path in files.iter().filter(|path| self.after.graph.at(path).is_none()) {
            for old in self.before.graph.governing(path).filter(|spec| spec.holds()) {
                let Some(new) = self.successor(old).filter(|it| it.holds()) else { continue };
                let is_marked = |read| marked_generated(read, path).map(|it| it == Some(true));
                if !self.after.graph.governing(path).any(|it| it.path == new.path) {
                    freed.entry((&old.path, "It no longer governs")).or_default().push(path);
                } else if has_attributes
                    && is_marked(self.after.read)?
                    && !is_marked(self.before.read)?
                {
                    freed
                        .entry((&old.path, "These now count as generated:"))
                        .or_default()
                        .push(path);
                }
            }
        }
        let mut found = Vec::new();
        for ((spec, lead), paths) in freed {
            let Some(old) = self.before.graph.at(spec) else { continue };
            if !self.before.has_claims(old)? {
                found.push(about_files(self.successor(old).unwrap_or(old), lead, &paths));
            }
        }
        Ok(found)
    }
}

fn about_files(spec: &Spec, lead: &str, paths: &[&RelPath]) -> Finding {
    let names: Vec<_> = paths.iter().map(ToString::to_string).collect();
    let more =
        names.len().checked_sub(MAX_NAMED).filter(|it| *it > 0).map(|it| format!(" and {it} more"));
    let sentence = format!(
        "{lead} {}{}.",
        names[..names.len().min(MAX_NAMED)].join(", "),
        more.unwrap_or_default()
    );
    Finding::loosened(spec, sentence, names.join("\0").as_bytes())
}
