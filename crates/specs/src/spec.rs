//! One file: whether it is a spec, what it says, and what is wrong with it on its own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use bstr::ByteSlice;
use model::{Frontmatter, RelPath, Relation, Severity, SpecProblem, SpecRef};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::claims::{self, Claim};
use crate::deltas::{self, Requirement};
use crate::forbid::Rule;
use crate::index::is_in_context;
use crate::yaml::{self, Field, Shape, YamlError};

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_FRONTMATTER_BYTES: usize = 64 << 10;
pub(crate) const STATUSES: [&str; 5] = ["draft", "active", "stale", "done", "deprecated"];
/// The known fields, in written order.
pub(crate) const FIELDS: [&str; 11] = [
    "id",
    "type",
    "status",
    "title",
    "parent",
    "depends-on",
    "references",
    "implements",
    "covers",
    "tags",
    "paths",
];

/// A spec, or a file that is meant as one. What a broken one lacks is empty.
#[derive(Debug, Default)]
pub struct Spec {
    pub path: RelPath,
    pub id: String,
    pub kind: String,
    pub status: Option<String>,
    pub title: Option<String>,
    pub links: Vec<Link>,
    pub covers: Vec<String>,
    pub tags: Vec<String>,
    /// Each glob with its line.
    pub paths: Option<Vec<(String, u32)>>,
    pub(crate) rules: Vec<Rule>,
    /// Whether it is another tool's, and has no frontmatter of ours.
    pub(crate) is_imported: bool,
    /// What of its body may hold claims, with the body's first line. They are read when first needed.
    pub(crate) linking: Option<(Box<str>, u32)>,
    pub(crate) claims: OnceLock<Vec<Claim>>,
    /// Those of an OpenSpec spec.
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) id_line: u32,
    pub(crate) problems: Vec<SpecProblem>,
}

#[derive(Debug)]
pub struct Link {
    pub relation: Relation,
    pub id: String,
    pub line: u32,
}

/// A spec file's text, up to the size that is read.
pub struct Text {
    pub whole: String,
    is_cut: bool,
}

impl Text {
    pub fn read(file: &Path) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(8 << 10);
        File::open(file)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Self::of(&bytes))
    }

    pub fn of(bytes: &[u8]) -> Self {
        let whole = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        Self { whole, is_cut: bytes.len() > MAX_FILE_BYTES }
    }

    /// What follows the frontmatter. Nothing of a file that is too large.
    pub fn body(&self) -> &str {
        let start = Frontmatter::find(&self.whole).and_then(|block| block.body);
        if self.is_cut { "" } else { &self.whole[start.unwrap_or(0)..] }
    }
}

pub fn field_of(relation: Relation) -> &'static str {
    match relation {
        Relation::Parent => "parent",
        Relation::DependsOn => "depends-on",
        Relation::References => "references",
        Relation::Implements => "implements",
        Relation::Mentions => "mentions",
    }
}

impl Spec {
    /// Reads a file as a spec. None for Markdown that is not meant as one.
    pub fn read(path: &RelPath, text: &Text) -> Option<Self> {
        let mut spec = Self { path: path.clone(), id_line: 1, ..Self::default() };
        let by_name = spec.is_named_for_its_folder();
        let Some(block) = Frontmatter::find(&text.whole) else {
            if text.whole.starts_with("---\r") && (by_name || text.whole.contains("\rid:")) {
                let message = "Its lines end in CR alone. Save it with LF or CRLF line endings.";
                spec.note(Severity::Error, 1, message.into());
                return Some(spec);
            }
            let fix = "Start it with `---`, lines for `id`, `type` and `title`, and `---`.";
            spec.warn(1, format!("This SPEC.md has no frontmatter, so it is no spec yet. {fix}"));
            return by_name.then_some(spec);
        };
        let fields = match fields_of(&text.whole, &block) {
            Ok(fields) => fields,
            Err(YamlError { line, message }) => {
                spec.note(Severity::Error, line, message);
                let start = block.yaml.start;
                let end = match block.body {
                    Some(_) => block.yaml.end,
                    None => start + before_blank_line(&text.whole[start..]),
                };
                let end = text.whole.floor_char_boundary(end.min(start + MAX_FRONTMATTER_BYTES));
                yaml::salvage(&text.whole, start..end)
            }
        };
        let is_broken = !spec.problems.is_empty();
        let has_id_line = || fields.iter().any(|field| field.key == "id");
        fields.iter().for_each(|field| spec.take(field));
        if !(spec.is_whole() || by_name || is_broken && has_id_line()) {
            return None;
        }
        if is_broken {
            // The rest was guessed, so more complaints would only mislead.
            spec.problems.truncate(1);
        } else {
            spec.note_what_is_missing();
        }
        if text.is_cut {
            let message = "The file is over 1 MiB, so its body is not read. Split it into specs.";
            spec.note(Severity::Error, 1, message.into());
        }
        spec.links.extend(mentions(text));
        spec.keep_links(text);
        Some(spec)
    }

    pub(crate) fn keep_links(&mut self, text: &Text) {
        let body = text.body();
        let line = || model::line_at(&text.whole, text.whole.len() - body.len());
        self.linking = claims::linking_part(body).map(|part| (part, line()));
        if self.linking.is_some() && self.path.as_bytes().contains_str("openspec/") {
            self.requirements = deltas::requirements(text);
        }
    }

    /// Its links to symbols and tests, whether or not they resolve.
    pub fn claims(&self) -> &[Claim] {
        let read = || {
            self.linking
                .iter()
                .flat_map(|(body, line)| claims::read(&self.path, body, *line))
                .collect()
        };
        self.claims.get_or_init(read)
    }

    /// Each rule's pattern and reason.
    pub fn rules(&self) -> impl Iterator<Item = (&str, &str)> {
        self.rules.iter().map(|rule| (rule.pattern.as_str(), rule.because.as_str()))
    }

    /// Whether code is held to it. A task spec and a retired one hold none.
    pub fn holds(&self) -> bool {
        !self.id.is_empty()
            && !matches!(self.status.as_deref(), Some("done" | "deprecated"))
            && !is_in_context(&self.path)
    }

    pub(crate) fn governs(&self) -> bool {
        !self.is_imported && (self.paths.is_some() || self.is_named_for_its_folder())
    }

    pub(crate) fn has_error(&self) -> bool {
        self.problems.iter().any(|it| it.severity == Severity::Error)
    }

    pub(crate) fn unreadable(path: &RelPath, why: &io::Error) -> Option<Self> {
        let mut spec = Self { path: path.clone(), ..Self::default() };
        spec.note(Severity::Error, 1, format!("It cannot be read: {why}. Check its permissions."));
        spec.is_named_for_its_folder().then_some(spec)
    }

    /// Whether it has the `id` and `type` that make a spec.
    pub fn is_whole(&self) -> bool {
        !self.id.is_empty() && !self.kind.is_empty()
    }

    /// Its title, or the next best thing.
    pub fn name(&self) -> String {
        let id = Some(&self.id).filter(|id| !id.is_empty());
        self.title.as_ref().or(id).cloned().unwrap_or_else(|| self.path.to_string())
    }

    pub fn reference(&self) -> SpecRef {
        SpecRef { id: self.id.clone(), title: self.name(), path: self.path.clone() }
    }

    pub fn linked(&self, relation: Relation) -> impl Iterator<Item = &str> {
        self.links.iter().filter(move |link| link.relation == relation).map(|link| &*link.id)
    }

    pub(crate) fn is_named_for_its_folder(&self) -> bool {
        self.path.as_bytes().rsplit_str("/").next() == Some(b"SPEC.md")
    }

    fn take(&mut self, field: &Field) {
        let labels = |texts: Vec<(&str, u32)>| texts.iter().map(|it| it.0.to_owned()).collect();
        match field.key.as_str() {
            // An id goes into commit trailers, where a line break would start another.
            "id" => {
                (self.id, self.id_line) =
                    (on_one_line(&scalar(field).unwrap_or_default()), field.line)
            }
            "type" => self.kind = scalar(field).unwrap_or_default(),
            "title" => self.title = scalar(field),
            "status" => self.take_status(field),
            "parent" => self.take_links(field, Relation::Parent),
            "depends-on" => self.take_links(field, Relation::DependsOn),
            "references" => self.take_links(field, Relation::References),
            "implements" => self.take_links(field, Relation::Implements),
            "covers" => self.covers = labels(field.value.texts()),
            "tags" => self.tags = labels(field.value.texts()),
            "forbid" => {
                for rule in Rule::read_all(&field.value) {
                    match rule {
                        Ok(rule) => self.rules.push(rule),
                        Err((line, message)) => self.note(Severity::Error, line, message),
                    }
                }
            }
            "paths" if matches!(field.value.meaning(), Shape::Null) => {}
            "paths" => {
                let globs = field.value.texts().into_iter();
                self.paths = Some(globs.map(|(glob, line)| (glob.to_owned(), line)).collect());
            }
            other => {
                if let Some(fix) = fix_for_typo(other) {
                    self.warn(
                        field.line,
                        format!("`{other}` is not a field, so it is ignored. {fix}"),
                    );
                }
            }
        }
    }

    fn take_status(&mut self, field: &Field) {
        self.status = scalar(field);
        if let Some((status, _)) = field.value.texts().first()
            && !self.status.as_deref().is_some_and(|status| STATUSES.contains(&status))
        {
            let known = STATUSES.join(", ");
            self.warn(field.line, format!("The status `{status}` is unknown. Use one of {known}."));
        }
    }

    /// Takes a field's links. A value of the wrong shape is read as it is meant, and reported:
    /// other readers drop it.
    fn take_links(&mut self, field: &Field, relation: Relation) {
        let texts = field.value.texts();
        let each =
            texts.iter().flat_map(|(text, line)| text.split(',').map(|id| (id.trim(), *line)));
        let mut ids: Vec<_> = each.filter(|(id, _)| !id.is_empty()).collect();
        let is_odd = ids.len() != texts.len()
            || match field.value.meaning() {
                Shape::Map(_) => true,
                Shape::List { items, .. } if relation == Relation::Parent => !items.is_empty(),
                Shape::List { items, .. } => {
                    items.iter().any(|it| !matches!(it.meaning(), Shape::Text(_) | Shape::Null))
                }
                _ => false,
            };
        if relation == Relation::Parent {
            ids.truncate(1);
        }
        if is_odd {
            let listed: Vec<_> = ids.iter().map(|(id, _)| *id).collect();
            let listed = if listed.is_empty() { "some-id".into() } else { listed.join(", ") };
            let key = &field.key;
            self.warn(
                field.line,
                match relation {
                    Relation::Parent => format!("`parent` takes one id. Write `parent: {listed}`."),
                    _ => format!("`{key}` takes a list of ids. Write `{key}: [{listed}]`."),
                },
            );
        }
        self.links.extend(ids.into_iter().map(|(id, line)| Link { relation, id: id.into(), line }));
    }

    fn note_what_is_missing(&mut self) {
        if self.id.is_empty() {
            self.warn(
                1,
                "It has no `id`, so it is no spec yet. Add a line like `id: cart`.".into(),
            );
        }
        if self.kind.is_empty() {
            let message = "It has no `type`, so it is no spec yet. Add `type: module-design`.";
            self.warn(self.id_line, message.into());
        }
        if self.title.is_none() {
            self.warn(self.id_line, "It has no title. Add a `title:` of plain text.".into());
        }
    }

    fn warn(&mut self, line: u32, message: String) {
        self.note(Severity::Warning, line, message);
    }

    fn note(&mut self, severity: Severity, line: u32, message: String) {
        self.problems.push(SpecProblem { severity, path: self.path.clone(), line, message });
    }
}

pub(crate) fn fields_of(text: &str, block: &Frontmatter) -> Result<Vec<Field>, YamlError> {
    let fault = |message: &str| Err(YamlError { line: 1, message: message.into() });
    if block.yaml.len() > MAX_FRONTMATTER_BYTES {
        return fault("The frontmatter is over 64 KiB. Close it with `---`, and put prose below.");
    }
    if block.body.is_none() {
        return fault("The frontmatter never ends. Close it with a line of `---`.");
    }
    yaml::fields(text, block.yaml.clone())
}

pub(crate) fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn before_blank_line(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| !line.trim().is_empty()).map(str::len).sum()
}

fn scalar(field: &Field) -> Option<String> {
    match field.value.meaning() {
        Shape::Text(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        _ => None,
    }
}

/// The field that `key` was probably meant to be.
pub(crate) fn meant_by(key: &str) -> Option<&'static str> {
    let bare = |key: &str| key.to_lowercase().replace(['-', '_', ' '], "");
    let key = bare(key);
    match key.as_str() {
        "links" | "link" | "depends" | "dependencies" | "deps" | "requires" => Some("depends-on"),
        "refs" | "related" | "seealso" => Some("references"),
        "forbids" | "forbidden" => Some("forbid"),
        "parentid" | "childof" => Some("parent"),
        _ => ["parent", "depends-on", "references", "implements", "paths", "forbid"]
            .into_iter()
            .find(|it| key.get(..1) == it.get(..1) && strsim::osa_distance(&key, &bare(it)) <= 1),
    }
}

fn fix_for_typo(key: &str) -> Option<String> {
    Some(match meant_by(key)? {
        _ if key.to_lowercase().starts_with("link") => {
            "Use `depends-on`, or else `parent`, `references` or `implements`.".to_owned()
        }
        field => format!("Rename it to `{field}`."),
    })
}

/// The `[[id]]` links in prose, and not in code.
fn mentions(text: &Text) -> Vec<Link> {
    let body = text.body();
    if !body.contains("[[") {
        return Vec::new();
    }
    let (mut line, mut counted) = (model::line_at(&text.whole, text.whole.len() - body.len()), 0);
    let events = Parser::new_ext(body, Options::ENABLE_WIKILINKS | Options::ENABLE_TABLES);
    let link = |(event, at): (Event, std::ops::Range<usize>)| {
        let Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }) = event
        else {
            return None;
        };
        line += body.get(counted..at.start)?.matches('\n').count() as u32;
        counted = at.start;
        Some(Link {
            relation: Relation::Mentions,
            id: model::mentioned_id(&dest_url)?.into(),
            line,
        })
    };
    events.into_offset_iter().filter_map(link).collect()
}
