//! Writes frontmatter. An edit replaces only the bytes of what it names.

use std::ops::Range;

use model::{Error, Frontmatter, Result};

use crate::spec::{FIELDS, STATUSES, fields_of, meant_by, on_one_line};
use crate::yaml::{Field, Node, Shape};

const SCALAR_FIELDS: &[&str] = FIELDS.split_at(5).0;

pub struct Edit {
    pub key: String,
    pub change: Change,
}

pub enum Change {
    Set(String),
    SetList(Vec<String>),
    Remove,
    Add(String),
    Drop(String),
}

/// A new file with these fields. Without a body, it has its title as a heading.
pub fn new_spec(edits: &[Edit], title: &str, body: &str) -> Result<Vec<u8>> {
    let heading = format!("# {}", on_one_line(title));
    let body = if body.trim().is_empty() { &heading } else { body.trim() };
    Edit::apply(edits, format!("---\n---\n\n{body}\n").as_bytes())
}

impl Edit {
    /// Applies all of the edits to a file, or none.
    pub fn apply(edits: &[Self], file: &[u8]) -> Result<Vec<u8>> {
        // The body need not be UTF-8.
        let head = file.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        // Dashes that such a byte follows close nothing.
        let is_closed = |body: &usize| *body == file.len() || head[..*body].ends_with('\n');
        let body = Frontmatter::find(head)
            .and_then(|block| block.body)
            .filter(is_closed)
            .ok_or_else(|| {
                Error::invalid("Its frontmatter is missing, unclosed or not UTF-8.")
                    .hint("Fix the file with an ordinary edit.")
            })?;
        let mut text = head[..body].to_owned();
        for edit in edits {
            text = edit.apply_to(&text)?;
        }
        Ok([text.as_bytes(), &file[body..]].concat())
    }

    fn apply_to(&self, text: &str) -> Result<String> {
        let page = Page::read(text)?;
        // Tools say `dependsOn`; only a removal can mean a key that is spelt so in the file.
        let is_exact = matches!(self.change, Change::Remove) && page.field(&self.key).is_some();
        let key = if self.key == "dependsOn" && !is_exact { "depends-on" } else { &self.key };
        self.refuse_nonsense(key)?;
        let field = page.field(key);
        let mut wanted = field.map(values).unwrap_or_default();
        let splice = match (&self.change, field) {
            (Change::Set(value), _) if FIELDS.contains(&key) && !SCALAR_FIELDS.contains(&key) => {
                wanted = vec![value.trim().to_owned()];
                page.set(key, &flow_list(&wanted))
            }
            (Change::Set(value), _) => {
                wanted = vec![value.trim().to_owned()];
                page.set(key, &written(value, false))
            }
            (Change::SetList(values), _) => {
                wanted = values.iter().map(|value| value.trim().to_owned()).collect();
                page.set(key, &flow_list(&wanted))
            }
            (Change::Remove, Some(field)) => {
                wanted.clear();
                page.remove(field)
            }
            (Change::Add(value), _) if !wanted.iter().any(|it| it == value.trim()) => {
                wanted.push(value.trim().to_owned());
                let appended = field.and_then(|field| page.append(&field.value, value));
                appended.unwrap_or_else(|| page.set(key, &flow_list(&wanted)))
            }
            (Change::Drop(value), Some(field)) if wanted.iter().any(|it| it == value.trim()) => {
                let nth = wanted.iter().position(|it| it == value.trim());
                nth.map(|nth| wanted.remove(nth));
                let cut = page.cut(field, value.trim());
                cut.unwrap_or_else(|| page.set(key, &flow_list(&wanted)))
            }
            _ => return Ok(text.to_owned()),
        };
        let edited = page.spliced(splice, key, &wanted).ok_or_else(|| {
            Error::invalid(format!("`{key}` cannot be changed here without disturbing the rest."))
                .hint("Change the file with an ordinary edit.")
        })?;
        // A list may hold a value twice.
        if matches!(self.change, Change::Drop(_)) { self.apply_to(&edited) } else { Ok(edited) }
    }

    fn refuse_nonsense(&self, key: &str) -> Result<()> {
        let is_blank = |value: &String| value.trim().is_empty();
        let meant = meant_by(key).filter(|meant| *meant != key);
        let why = match (&self.change, meant) {
            (Change::Remove, _) if matches!(key, "id" | "type") => {
                format!("Without `{key}` the file would be no spec.")
            }
            (Change::Remove, _) => return Ok(()),
            (Change::Drop(_), _) if !SCALAR_FIELDS.contains(&key) => return Ok(()),
            (_, Some(meant)) => format!("`{key}` is not a field. Use `{meant}`."),
            (Change::Set(value) | Change::Add(value), _) if is_blank(value) => {
                format!("A value of `{key}` is empty.")
            }
            (Change::SetList(values), _) if values.iter().any(is_blank) => {
                format!("A value of `{key}` is empty.")
            }
            (Change::Set(status), _) if key == "status" && !STATUSES.contains(&status.trim()) => {
                format!("`{status}` is not a status. Use one of {}.", STATUSES.join(", "))
            }
            (Change::Set(id), _) if key == "id" && id.contains([',', '\n', '\r']) => {
                "An id holds no comma and no line break.".to_owned()
            }
            (Change::Set(_), _) => return Ok(()),
            _ if SCALAR_FIELDS.contains(&key) => format!("`{key}` holds one value, not a list."),
            _ => return Ok(()),
        };
        Err(Error::invalid(why))
    }
}

/// A byte range, and the text that replaces it.
type Splice = (Range<usize>, String);

struct Page<'a> {
    text: &'a str,
    yaml: Range<usize>,
    fields: Vec<Field>,
}

impl<'a> Page<'a> {
    fn read(text: &'a str) -> Result<Self> {
        let block =
            Frontmatter::find(text).ok_or_else(|| Error::invalid("It has no frontmatter."))?;
        let fields = fields_of(text, &block).map_err(|fault| {
            Error::invalid(format!("Line {}: {}", fault.line, fault.message))
                .hint("Fix that with an ordinary edit.")
        })?;
        Ok(Self { text, yaml: block.yaml, fields })
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// The text after the splice, if it then reads as wanted and all other fields as before.
    fn spliced(&self, (at, new): Splice, key: &str, wanted: &[String]) -> Option<String> {
        let text = [self.text.get(..at.start)?, &new, self.text.get(at.end..)?].concat();
        let after = Page::read(&text).ok()?;
        let others = |page: &Page| -> Vec<_> {
            let others = page.fields.iter().filter(|field| field.key != key);
            others.map(|field| (field.key.clone(), values(field))).collect()
        };
        let holds = after.field(key).map(values).unwrap_or_default() == wanted;
        (holds && others(&after) == others(self)).then(|| text.clone())
    }

    fn set(&self, key: &str, value: &str) -> Splice {
        let Some(field) = self.field(key) else { return self.insert(key, value) };
        let (colon, end) = (self.after_colon(field), self.end_of(field));
        let gap = self.text.get(colon..field.value.at.start);
        let is_beside = gap.is_some_and(|gap| gap.trim_matches([' ', '\t']).is_empty());
        match is_beside && end > colon {
            true => (field.value.at.start..end, value.to_owned()),
            false => (colon..end, format!(" {value}")),
        }
    }

    /// The splice that adds a field. A known field goes in its written order, and any other at the
    /// end.
    fn insert(&self, key: &str, value: &str) -> Splice {
        let earlier = FIELDS.iter().position(|it| *it == key).map(|rank| &FIELDS[..rank]);
        let mut fields = self.fields.iter();
        let after = earlier.and_then(|earlier| fields.rfind(|it| earlier.contains(&&*it.key)));
        let at = after.map_or(self.yaml.end, |field| self.line_end(self.end_of(field)));
        let indent = self.fields.first().map_or("", |first| self.before(first.key_at.start));
        (at..at, format!("{indent}{}: {value}{}", written(key, false), self.newline()))
    }

    fn remove(&self, field: &Field) -> Splice {
        (self.lines(field.key_at.start..self.end_of(field)), String::new())
    }

    /// The splice that adds an item to a list. None unless there is an item to copy the style of.
    fn append(&self, list: &Node, value: &str) -> Option<Splice> {
        let Shape::List { flow, items } = &list.shape else { return None };
        let last = &items.last()?.at;
        if *flow {
            return Some((last.end..last.end, format!(", {}", written(value, true))));
        }
        let dash = Some(self.before(last.start)).filter(|dash| dash.trim() == "-")?;
        let at = self.line_end(last.end);
        Some((at..at, format!("{dash}{}{}", written(value, false), self.newline())))
    }

    fn cut(&self, field: &Field, value: &str) -> Option<Splice> {
        let Shape::List { flow, items } = &field.value.shape else { return None };
        let is_it = |item: &Node| matches!(item.meaning(), Shape::Text(it) if it.trim() == value);
        let nth = items.iter().position(is_it)?;
        let item = items[nth].at.clone();
        let rest = self.text[item.end..].trim_start_matches(' ');
        let comma = rest.strip_prefix(',').map(|rest| rest.trim_start_matches(' '));
        let previous = nth.checked_sub(1).map(|nth| items[nth].at.end);
        let is_alone = self.before(item.start).trim().is_empty()
            && comma.unwrap_or(rest).starts_with(['\r', '\n', '#']);
        let at = match (comma, previous) {
            _ if !flow || is_alone => self.lines(item),
            (_, Some(previous)) if self.text[previous..item.start].trim_matches(' ') == "," => {
                previous..item.end
            }
            (Some(rest), _) if !rest.starts_with('#') => item.start..self.text.len() - rest.len(),
            (Some(_), _) => item.start..self.text.len() - rest.len() + 1,
            (None, _) => item,
        };
        Some((at, String::new()))
    }

    fn after_colon(&self, field: &Field) -> usize {
        let key = field.key_at.end;
        self.text[key..].find(':').map_or(key, |colon| key + colon + 1)
    }

    fn end_of(&self, field: &Field) -> usize {
        let colon = self.after_colon(field);
        let is_absent = field.value.at.is_empty() && matches!(field.value.shape, Shape::Null);
        let value = self.text.get(colon..field.value.at.end).filter(|_| !is_absent);
        colon + value.map_or(0, |value| value.trim_end().len())
    }

    /// What stands on a line before `at`.
    fn before(&self, at: usize) -> &str {
        self.text[..at].rsplit('\n').next().unwrap_or_default()
    }

    /// The offset just after the next line break.
    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |newline| at + newline + 1)
    }

    fn lines(&self, within: Range<usize>) -> Range<usize> {
        within.start - self.before(within.start).len()..self.line_end(within.end)
    }

    fn newline(&self) -> &str {
        if self.text[..self.yaml.start].ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

fn values(field: &Field) -> Vec<String> {
    field.value.texts().into_iter().map(|(text, _)| text.to_owned()).collect()
}

fn flow_list(values: &[String]) -> String {
    format!("[{}]", values.iter().map(|it| written(it, true)).collect::<Vec<_>>().join(", "))
}

/// `value` as YAML: bare where every reader takes it for the same text; otherwise quoted, as in
/// JSON.
fn written(value: &str, in_flow: bool) -> String {
    let value = value.trim();
    let is_harmless = |letter: char| {
        letter.is_alphanumeric() || " -_./*()'&+".contains(letter) || letter == ',' && !in_flow
    };
    let is_keyword = ["true", "false", "null", "yes", "no", "on", "off"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(value));
    if value.starts_with(char::is_alphabetic) && value.chars().all(is_harmless) && !is_keyword {
        return value.to_owned();
    }
    serde_json::Value::from(value).to_string()
}
