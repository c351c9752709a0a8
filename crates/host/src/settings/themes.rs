//! The person's own themes: one TOML file each, in the data directory's `themes` folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use config::{Source, TextFile, unusable};
use model::{Error, ErrorCode, Result};
use protocol::{CreateTheme, CreatedTheme, Theme, ThemeBase, Themes};
use serde::Deserialize;

use super::Settings;
use crate::core::blocking;

const MAX_BYTES: u64 = 64 << 10;
const MAX_THEMES: usize = 200;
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

impl Settings {
    pub(crate) async fn themes(&self) -> Result<Themes> {
        let folder = self.core.home.path().join("themes");
        blocking(move || Ok(list(folder))).await
    }

    pub(crate) async fn create_theme(&self, theme: CreateTheme) -> Result<CreatedTheme> {
        let folder = self.core.home.path().join("themes");
        blocking(move || create(&folder, &theme)).await
    }
}

fn list(folder: PathBuf) -> Themes {
    let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|it| it == "toml") && path.is_file())
        .collect();
    files.sort();
    let (mut themes, mut problems) = (Vec::new(), Vec::new());
    for file in files.iter().take(MAX_THEMES) {
        match read(file) {
            Ok(theme) => themes.push(theme),
            Err(problem) => problems.push(problem),
        }
    }
    if files.len() > MAX_THEMES {
        let message = format!("Only the first {MAX_THEMES} themes are read.");
        problems.push(Error::new(ErrorCode::TooLarge, message).hint("Remove some."));
    }
    Themes { folder, themes, problems, colours: COLOURS.split(' ').map(str::to_owned).collect() }
}

fn read(path: &Path) -> Result<Theme> {
    let failed = |why| Error::io(format_args!("read {}", path.display()), why);
    if fs::metadata(path).map_err(failed)?.len() > MAX_BYTES {
        let message = format!("{} is larger than 64 KiB.", path.display());
        return Err(Error::new(ErrorCode::TooLarge, message).hint("Keep only its colours."));
    }
    let text = TextFile(path.to_owned()).read()?;
    let source = Source { path: &path.display().to_string(), text: &text };
    let broken = |problem| {
        unusable(problem).hint("A theme has `base = \"light\"` or `\"dark\"`, then `[colours]`.")
    };
    let document = source.parse().map_err(broken)?;
    let ThemeFile { base, colours } = source.deserialize(document.clone()).map_err(broken)?;
    for (name, value) in &colours {
        check(name, value).map_err(|why| {
            let table = document.get("colours").or(document.get("colors"));
            let at = table.and_then(|table| table.get(name)?.span());
            Error { hint: why.hint, ..unusable(source.problem(at, &why.message)) }
        })?;
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Theme { name, base, colours })
}

/// Checks one colour. Only digits reach a style sheet, so a theme can load nothing.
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
        let tokens = include_str!("../../../../ui/src/base/theme/tokens.css");
        for name in super::COLOURS.split(' ') {
            assert!(tokens.contains(&format!("--{name}:")), "{name}");
        }
    }
}
