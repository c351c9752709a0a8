//! Which of the definitions with a name is meant, going by what stands around its use.

use std::collections::HashSet;

use model::{RelPath, SymbolKind};
use syntax::names::{Definition, Names, Position, Role, Use, family, words};

/// The words of a path that say nothing of where it leads.
const FILLERS: [&str; 9] =
    ["crate", "self", "super", "src", "lib", "mod", "index", "__init__", "main"];

#[derive(Default)]
pub(super) struct Clues<'a> {
    path: Option<&'a RelPath>,
    used: Option<&'a Use>,
    /// What it is called where it is defined, if it is imported under another name.
    pub(super) original: Option<String>,
    pub(super) imported_at: Option<Position>,
    /// The module that it, or what stands before it, is imported from.
    module: Option<Module>,
    /// The names in the declaration of what stands before it, among which its type may be.
    declared_with: HashSet<&'a str>,
    in_file: HashSet<&'a str>,
}

enum Module {
    /// A file or a folder, less its ending.
    At(String),
    Named {
        words: Vec<String>,
        is_near: bool,
    },
}

impl<'a> Clues<'a> {
    pub(super) fn none(path: Option<&'a RelPath>) -> Self {
        Self { path, ..Self::default() }
    }

    pub(super) fn read(
        name: &str,
        used: &'a Use,
        (path, text, names): (&'a RelPath, &'a str, &Names),
    ) -> Self {
        let mut clues =
            Self { used: Some(used), in_file: words(text).collect(), ..Self::none(Some(path)) };
        let Some(qualifier) = used.qualifier.as_deref().filter(|_| used.role != Role::Shorthand)
        else {
            if let Some(import) =
                names.import(name).filter(|_| !matches!(used.role, Role::Member | Role::Field))
            {
                clues.module = Some(Module::new(path, &import.source));
                (clues.imported_at, clues.original) = (Some(import.at), Some(import.name));
            }
            return clues;
        };
        let earlier = names.uses(qualifier).into_iter().rfind(|it| it.at < used.at);
        let binding = earlier.as_ref().and_then(|it| it.binding);
        let members =
            names.definitions().into_iter().filter(|it| *it.name == *qualifier).map(|it| it.at);
        for at in binding.map_or_else(|| members.collect(), |it| vec![it]) {
            let line = text.lines().nth(at.line as usize - 1).unwrap_or_default();
            let rest = line.get(at.column as usize - 1..).unwrap_or(line);
            // A parameter's declaration ends where the next begins.
            clues
                .declared_with
                .extend(words(rest.split_once(", ").map_or(rest, |it| it.0)).skip(1));
        }
        let is_module =
            used.role == Role::Scoped || earlier.is_some_and(|it| it.role == Role::Plain);
        clues.module = match names.import(qualifier).filter(|_| binding.is_none() && is_module) {
            Some(import)
                if qualifier.starts_with(char::is_lowercase) && family(path) != Some("js") =>
            {
                Some(Module::new(path, &format!("{}::{qualifier}", import.source)))
            }
            Some(import) => Some(Module::new(path, &import.source)),
            None if used.role == Role::Scoped && qualifier.starts_with(char::is_lowercase) => {
                Some(Module::new(path, qualifier))
            }
            None => None,
        };
        clues
    }

    /// How likely a file is to hold the definition, by its path alone.
    pub(super) fn score_file(&self, other: &RelPath) -> i32 {
        let Some(own) = self.path else { return 0 };
        let [own_parts, parts] = [own, other].map(|it| it.as_bytes().split(|it| *it == b'/'));
        let shared = own_parts.zip(parts).take_while(|(a, b)| a == b).count().min(6) as i32;
        let name = other.to_string();
        let is_test = |path: &str| path.contains("test") || path.contains("e2e");
        let is_aside = is_test(&name) && !is_test(&own.to_string());
        let nearness = match &self.module {
            Some(Module::At(stem)) => match name.strip_prefix(stem.as_str()) {
                Some(rest) if rest.is_empty() || rest.starts_with('.') => 100,
                Some(rest) if rest.starts_with('/') => 70,
                _ => 2 * shared,
            },
            Some(Module::Named { words: wanted, is_near }) => {
                let found = name.replace('-', "_");
                let matched =
                    wanted.iter().filter(|it| words(&found).any(|word| word == *it)).count() as i32;
                25 * matched + if *is_near { 12 * shared } else { shared }
            }
            None if own == other => 25,
            None => 3 * shared,
        };
        nearness - 20 * i32::from(is_aside)
    }

    /// None if it cannot be this one.
    pub(super) fn score(&self, path: &RelPath, definition: &Definition) -> Option<i32> {
        let (owner, kind) = (definition.owner.as_deref(), definition.kind);
        let plain = self.score_file(path) - 8 * i32::from(definition.is_secondary);
        let Some(used) = self.used else { return Some(plain + 20 * i32::from(kind.is_some())) };
        let is_here = self.path == Some(path);
        if is_here
            && definition.at == used.at
            && used.role != Role::Shorthand
            && !definition.is_secondary
        {
            return Some(1_000);
        }
        let is_function = matches!(kind, Some(SymbolKind::Function | SymbolKind::Method));
        let is_member = owner.is_some() || kind.is_none();
        let qualifier = used.qualifier.as_deref();
        let fit = match used.role {
            Role::Import | Role::Type | Role::Plain if !is_member => {
                40 + 10 * i32::from((used.role == Role::Type) == (kind == Some(SymbolKind::Type)))
            }
            Role::Shorthand if !is_member && used.binding.is_some() => return None,
            Role::Shorthand if !is_member => 60 * i32::from(is_here || self.module.is_some()),
            // A nested function, or a member of the same class.
            Role::Type | Role::Plain
                if is_here
                    && kind.is_some()
                    && (owner == used.function.as_deref()
                        || owner == used.owner.as_deref() && !self.needs_self()) =>
            {
                70
            }
            Role::Import | Role::Type | Role::Plain => -20,
            Role::Member | Role::Scoped | Role::Field | Role::Shorthand => {
                let is_own = matches!(qualifier, Some("self" | "Self" | "this" | "cls"));
                let owner_fit = match (owner, qualifier) {
                    (Some(owner), _) if is_own && Some(owner) == used.owner.as_deref() => 100,
                    (Some(owner), Some(qualifier)) if owner == qualifier => 100,
                    (Some(owner), _) if self.declared_with.contains(owner) => 60,
                    _ if definition.is_key() && self.module.is_none() => -30,
                    (Some(owner), Some(qualifier)) => {
                        resemblance(owner, qualifier) + 12 * i32::from(self.in_file.contains(owner))
                    }
                    (Some(owner), None) => 12 * i32::from(self.in_file.contains(owner)),
                    (None, _) if is_member => 0,
                    (None, _) if self.module.is_some() => 50,
                    (None, _) => -40,
                };
                let is_called = used.call_end.is_some() || used.role == Role::Scoped;
                owner_fit + if is_called == is_function { 30 } else { 0 }
            }
        };
        // A package's name is not the project's namesake.
        let is_elsewhere = match &self.module {
            Some(Module::Named { words, is_near: false }) => {
                !words.is_empty() && self.score_file(path) < 5
            }
            _ => false,
        };
        (!(is_elsewhere
            && self.imported_at.is_some()
            && self.path.and_then(family) == Some("js")
            && !is_here))
            .then_some(plain + fit)
    }

    /// Whether a method cannot call another by its name alone.
    fn needs_self(&self) -> bool {
        matches!(self.path.and_then(family), Some("rs" | "js" | "py" | "php"))
    }
}

impl Module {
    fn new(from: &RelPath, source: &str) -> Self {
        let relative =
            source.starts_with("./") || source.starts_with("../") || matches!(source, "." | "..");
        if let Some((path, _)) = syntax::file_link(from, source).filter(|_| relative) {
            let path = path.to_string();
            return Self::At(path.strip_suffix(".js").unwrap_or(&path).to_owned());
        }
        let is_near = ["crate", "super", "self", "."].iter().any(|it| source.starts_with(it));
        let source = source.replace('-', "_");
        Self::Named {
            words: words(&source).filter(|it| !FILLERS.contains(it)).map(str::to_owned).collect(),
            is_near,
        }
    }
}

/// How much a variable's name is like a type's.
fn resemblance(owner: &str, variable: &str) -> i32 {
    let [owner, variable] = [owner, variable].map(|it| it.replace('_', "").to_lowercase());
    let stem = variable.strip_suffix('s').unwrap_or(&variable);
    match stem.len() {
        _ if owner == variable => 45,
        3.. if owner.contains(stem) || variable.contains(&owner) => 30,
        _ => 0,
    }
}
