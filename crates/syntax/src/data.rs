//! Tables, JSON and notebooks, in forms that a person can read.

use std::collections::BTreeMap;

use model::{Align, Error, Image, Node, Passage, RelPath, Result};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::markdown::{code_block, document, plain};

/// The most rows and cells of a table that are drawn.
const MAX_ROWS: usize = 2_000;
const MAX_CELLS: usize = 20_000;
/// The widest that a column is padded to.
const MAX_WIDTH: usize = 32;
const MAX_OUTPUT_BYTES: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum DataFormat {
    Table { delimiter: u8 },
    Json,
    Notebook,
}

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    text: Value,
    data: BTreeMap<String, Value>,
    ename: Option<String>,
    evalue: String,
}

impl DataFormat {
    pub fn of(path: &RelPath) -> Option<Self> {
        match path.to_string().to_lowercase().rsplit_once('.')?.1 {
            "csv" => Some(Self::Table { delimiter: b',' }),
            "tsv" => Some(Self::Table { delimiter: b'\t' }),
            "json" | "geojson" => Some(Self::Json),
            "ipynb" => Some(Self::Notebook),
            _ => None,
        }
    }

    /// The file as it is previewed. An error means that only its source can be shown.
    pub fn preview(self, path: &RelPath, text: &str) -> Result<Vec<Passage>> {
        let whole = |node| Passage {
            line: 1,
            end_line: text.lines().count().max(1) as u32,
            anchor: None,
            node,
        };
        Ok(match self {
            Self::Table { delimiter } => {
                table(rows(text, delimiter)?).into_iter().map(whole).collect()
            }
            Self::Json => vec![whole(code_block("json", &indented(text)?))],
            Self::Notebook => cells(path, text)?,
        })
    }

    /// Two versions as texts to compare, and a file name that gives those their colours.
    pub fn comparable(self, sides: [&str; 2]) -> Result<([String; 2], &'static str)> {
        let each = |read: &dyn Fn(&str) -> Result<String>| -> Result<_> {
            let [old, new] =
                sides.map(|it| if it.is_empty() { Ok(String::new()) } else { read(it) });
            Ok([old?, new?])
        };
        Ok(match self {
            Self::Table { delimiter } => {
                (aligned([rows(sides[0], delimiter)?, rows(sides[1], delimiter)?]), "a.txt")
            }
            Self::Json => (each(&indented)?, "a.json"),
            Self::Notebook => (each(&script)?, "a.py"),
        })
    }
}

fn unreadable(what: &str, why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("This is not {what}: {why}.")).hint("Read its source.")
}

fn rows(text: &str, delimiter: u8) -> Result<Vec<Vec<String>>> {
    // Spreadsheets also write semicolons or tabs, and may say which on a line of its own.
    let first = text.lines().next().unwrap_or_default();
    let count = |mark: &u8| first.bytes().filter(|it| it == mark).count();
    let marks = [b'\t', b';', delimiter].into_iter().filter(|_| delimiter == b',');
    let delimiter = marks.max_by_key(count).unwrap_or(delimiter);
    let text = if first.starts_with("sep=") { &text[first.len()..] } else { text };
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows = reader.into_records().map(|row| Ok(row?.iter().map(str::to_owned).collect()));
    rows.collect::<csv::Result<_>>().map_err(|why| unreadable("a table", why))
}

fn table(mut rows: Vec<Vec<String>>) -> Vec<Node> {
    let (all, columns) =
        (rows.len(), rows.iter().map(Vec::len).max().unwrap_or_default().min(MAX_CELLS));
    rows.truncate(MAX_ROWS.min(MAX_CELLS / columns.max(1)));
    let align = |column| {
        let mut cells = rows
            .iter()
            .skip(1)
            .filter_map(|row| row.get(column))
            .filter(|it: &&String| !it.is_empty());
        if cells.all(|it| it.trim().parse::<f64>().is_ok()) { Align::Right } else { Align::Left }
    };
    let cells = |row: &Vec<String>| {
        (0..columns).map(|at| row.get(at).map(|it| plain(it)).into_iter().collect()).collect()
    };
    let table = Node::Table {
        align: (0..columns).map(align).collect(),
        rows: rows.iter().map(cells).collect(),
    };
    let rest = (all > rows.len()).then(|| Node::LeftOut { rows: (all - rows.len()) as u32 });
    [table].into_iter().chain(rest).collect()
}

/// Tables with a row a line, and the same width for each column in both.
fn aligned(tables: [Vec<Vec<String>>; 2]) -> [String; 2] {
    let mut widths = Vec::new();
    for row in tables.iter().flatten() {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().min(MAX_WIDTH).max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{:width$}", cell.replace('\n', "↵")));
        cells.collect::<Vec<_>>().join(" │ ") + "\n"
    };
    tables.map(|rows| rows.iter().map(line).collect())
}

/// JSON with a value a line. Only the space between tokens changes, so a long number or a key that
/// comes twice stays as it is written.
fn indented(text: &str) -> Result<String> {
    // It also refuses what is nested too deep to indent.
    serde_json::from_str::<Value>(text).map_err(|why| unreadable("JSON", why))?;
    let (mut out, mut depth, mut letters) = (String::new(), 0_usize, text.chars());
    let new_line = |out: &mut String, depth| {
        out.extend(["\n"].into_iter().chain(std::iter::repeat_n("  ", depth)))
    };
    while let Some(letter) = letters.next() {
        if matches!(letter, '}' | ']') {
            depth = depth.saturating_sub(1);
            out.truncate(out.trim_end().len());
            if !out.ends_with(['{', '[']) {
                new_line(&mut out, depth);
            }
        }
        out.extend(Some(letter).filter(|it| !it.is_whitespace()));
        match letter {
            '"' => {
                while let Some(inner) =
                    letters.next().inspect(|it| out.push(*it)).filter(|it| *it != '"')
                {
                    out.extend((inner == '\\').then(|| letters.next()).flatten());
                }
            }
            '{' | '[' | ',' => {
                depth += usize::from(letter != ',');
                new_line(&mut out, depth);
            }
            ':' => out.push(' '),
            _ => {}
        }
    }
    Ok(out + "\n")
}

fn notebook(text: &str) -> Result<Notebook> {
    serde_json::from_str(text).map_err(|why| unreadable("a notebook", why))
}

/// A notebook's text, which is one string or a list of lines.
fn joined(value: &Value) -> String {
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    parts.iter().filter_map(Value::as_str).collect()
}

impl Output {
    fn words(&self) -> String {
        let coloured = match &self.ename {
            Some(name) => format!("{name}: {}", self.evalue),
            None => joined(self.data.get("text/plain").unwrap_or(&self.text)),
        };
        let mut words = anstream::adapter::strip_str(&coloured).to_string();
        if words.is_empty() && self.image().is_none() {
            words = self.data.keys().map(|kind| format!("[{kind}]")).collect();
        }
        if words.len() > MAX_OUTPUT_BYTES {
            words.replace_range(words.floor_char_boundary(MAX_OUTPUT_BYTES).., "…");
        }
        words
    }

    fn image(&self) -> Option<Image> {
        let (media_type, data) =
            ["image/png", "image/jpeg"].into_iter().find_map(|it| self.data.get_key_value(it))?;
        Some(Image {
            media_type: media_type.clone(),
            base64: joined(data).split_whitespace().collect(),
        })
    }
}

fn cells(path: &RelPath, text: &str) -> Result<Vec<Passage>> {
    let Notebook { cells, metadata } = notebook(text)?;
    let language = metadata["language_info"]["name"].as_str().unwrap_or("python");
    let lines = (1..).zip(text.lines());
    let mut starts = lines
        .filter(|(_, it)| it.trim_start().starts_with("\"cell_type\""))
        .map(|it| it.0)
        .peekable();
    let (mut all, last) = (Vec::new(), text.lines().count().max(1) as u32);
    for Cell { cell_type, source, outputs } in cells {
        let (line, source) = (starts.next().unwrap_or(1), joined(&source));
        let end_line = starts.peek().map_or(last, |next| line.max(next - 2));
        let mut nodes = match &*cell_type {
            "markdown" => document(path, &source).into_iter().map(|it| it.node).collect(),
            "code" => vec![code_block(language, &source)],
            _ => vec![code_block("", &source)],
        };
        let shown = |output: &Output| match output.image() {
            Some(image) => Node::Image { image },
            None => code_block("", &output.words()),
        };
        if !outputs.is_empty() {
            nodes.push(Node::Quote { children: outputs.iter().map(shown).collect(), alert: None });
        }
        all.extend(nodes.into_iter().map(|node| Passage { line, end_line, anchor: None, node }));
    }
    Ok(all)
}

/// A notebook as a script, with its outputs as comments. Counts of runs and cells' metadata are left out.
fn script(text: &str) -> Result<String> {
    let mut out = String::new();
    let Notebook { cells, metadata } = notebook(text)?;
    for Cell { cell_type, source, outputs } in cells {
        out += &format!("# %% [{cell_type}]\n{}\n", joined(&source).trim_end());
        for output in outputs {
            out.extend(output.words().lines().map(|line| format!("# Out: {line}\n")));
            for (kind, data) in output.data.iter().filter(|it| it.0 != "text/plain") {
                let digest = format!("{:x}", Sha256::digest(data.to_string()));
                out += &format!("# Out: {kind} {digest:.8}\n");
            }
        }
        out.push('\n');
    }
    let metadata = metadata.as_object().into_iter().flatten();
    out.extend(metadata.map(|(key, value)| format!("# {key}: {value}\n")));
    Ok(out)
}
