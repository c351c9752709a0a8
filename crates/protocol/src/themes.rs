use std::collections::BTreeMap;
use std::path::PathBuf;

use model::{Error, apply, record, word};

#[apply(record!)]
pub struct Themes {
    pub folder: PathBuf,
    pub themes: Vec<Theme>,
    /// One for each file that could not be read as a theme.
    pub problems: Vec<Error>,
    /// The colours that a theme may set.
    pub colours: Vec<String>,
}

#[apply(record!)]
pub struct Theme {
    /// Its file's name, without `.toml`.
    pub name: String,
    /// The built-in theme that gives it the colours it does not set.
    pub base: ThemeBase,
    /// The colours by name. Each is `#` and hexadecimal digits.
    pub colours: BTreeMap<String, String>,
}

#[apply(word!)]
pub enum ThemeBase {
    Light,
    Dark,
}

#[apply(record!)]
pub struct CreateTheme {
    pub base: ThemeBase,
    pub colours: BTreeMap<String, String>,
}

#[apply(record!)]
pub struct CreatedTheme {
    pub name: String,
    pub path: PathBuf,
}
