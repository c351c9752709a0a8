//! The person's own themes: one TOML file each, in the data directory's `themes` folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use model::{Error, ErrorCode, Result};
use protocol::{CreateTheme, CreatedTheme, Nothing, Theme, ThemeBase, ThemeMethods, Themes};
use serde::Deserialize;
use toml_edit::Document;

use crate::files::shown_text;
use crate::{Session, blocking};

const MOST_BYTES: u64 = 64 << 10;
const MOST_THEMES: usize = 200;
const COLOURS: &str = "chrome surface raised sunken hover selected scrim line line-strong \
    ink ink-soft ink-faint accent accent-hover accent-ink accent-wash on-accent \
    green amber red green-wash green-mark amber-wash red-wash red-mark \
    series-1 series-2 series-3 series-4 series-5 \
    code-keyword code-string code-number code-function code-type code-property code-comment";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ThemeFile {
    base: ThemeBase,
    #[serde(default, alias = "colors")]
    colours: BTreeMap<String, String>,
}

#[async_trait::async_trait]
impl ThemeMethods for Session {
    async fn theme_list(&self, _: Nothing) -> Result<Themes> {
        let folder = self.host.home.path().join("themes");
        blocking(move || Ok(list(folder))).await
    }

    async fn theme_create(&self, params: CreateTheme) -> Result<CreatedTheme> {
        let folder = self.host.home.path().join("themes");
        blocking(move || create(&folder, &params)).await
    }
}

fn list(folder: PathBuf) -> Themes {
    let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|it| it == "toml") && path.is_file())
        .collect();
    files.sort();
    let (mut themes, mut problems) = (Vec::new(), Vec::new());
    for file in files.iter().take(MOST_THEMES) {
        match read(file) {
            Ok(theme) => themes.push(theme),
            Err(problem) => problems.push(problem),
        }
    }
    if files.len() > MOST_THEMES {
        let message = format!("Only the first {MOST_THEMES} themes are read.");
        problems.push(Error::new(ErrorCode::TooLarge, message).hint("Remove some."));
    }
    Themes { folder, themes, problems, colours: COLOURS.split(' ').map(str::to_owned).collect() }
}

fn read(path: &Path) -> Result<Theme> {
    let failed = |why| Error::io(format_args!("read {}", path.display()), why);
    if fs::metadata(path).map_err(failed)?.len() > MOST_BYTES {
        let message = format!("{} is larger than 64 KiB.", path.display());
        return Err(Error::new(ErrorCode::TooLarge, message).hint("Keep only its colours."));
    }
    let source = shown_text(&fs::read(path).map_err(failed)?);
    let broken = |at: Option<std::ops::Range<usize>>, why: &str| {
        let line =
            source[..source.floor_char_boundary(at.map_or(0, |at| at.start))].split('\n').count();
        let why = why.trim().trim_end_matches('.').replace('\n', "; ");
        Error::new(ErrorCode::Config, format!("{}, line {line}: {why}.", path.display()))
            .hint("A theme has `base = \"light\"` or `\"dark\"`, then `[colours]`.")
    };
    let document =
        Document::parse(source.as_str()).map_err(|why| broken(why.span(), why.message()))?;
    let ThemeFile { base, colours } =
        ThemeFile::deserialize(toml_edit::de::Deserializer::from(document.clone()))
            .map_err(|why| broken(why.span(), why.message()))?;
    for (name, value) in &colours {
        check(name, value).map_err(|why| {
            let table = document.get("colours").or(document.get("colors"));
            let at = table.and_then(|table| table.get(name)?.span());
            Error { hint: why.hint, ..broken(at, &why.message) }
        })?;
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Theme { name, base, colours })
}

/// Only digits reach a style sheet, so a theme can load nothing.
fn check(name: &str, value: &str) -> Result<()> {
    if !COLOURS.split(' ').any(|known| known == name) {
        return Err(Error::invalid(format!("There is no colour named `{name}`."))
            .hint(format!("Use one of: {}.", COLOURS.replace(' ', ", "))));
    }
    let digits = value.strip_prefix('#').filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
    if !matches!(digits.map(str::len), Some(3 | 4 | 6 | 8)) {
        return Err(Error::invalid(format!("The value of `{name}` is not a colour."))
            .hint("Write it as `\"#rrggbb\"`, or as `\"#rrggbbaa\"` with an opacity."));
    }
    Ok(())
}

fn create(folder: &Path, CreateTheme { base, colours }: &CreateTheme) -> Result<CreatedTheme> {
    colours.iter().try_for_each(|(name, value)| check(name, value))?;
    let base = match base {
        ThemeBase::Light => "light",
        ThemeBase::Dark => "dark",
    };
    let line = |name| Some(format!("{name} = \"{}\"\n", colours.get(name)?));
    let lines: String = COLOURS.split(' ').filter_map(line).collect();
    let source = format!(
        "# The file's name is the theme's. A colour that you leave out comes from the base.\n\
         base = \"{base}\"\n\n[colours]\n{lines}"
    );
    let (mut name, mut number) = ("My theme".to_owned(), 1);
    while folder.join(format!("{name}.toml")).exists() {
        number += 1;
        name = format!("My theme {number}");
    }
    let path = folder.join(format!("{name}.toml"));
    fs::create_dir_all(folder)
        .and_then(|()| File::create_new(&path)?.write_all(source.as_bytes()))
        .map_err(|why| Error::io(format_args!("write {}", path.display()), why))?;
    Ok(CreatedTheme { name, path })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_window_has_every_colour_that_a_theme_may_set() {
        let tokens = include_str!("../../../ui/src/theme/tokens.css");
        for name in super::COLOURS.split(' ') {
            assert!(tokens.contains(&format!("--{name}:")), "{name}");
        }
    }
}
