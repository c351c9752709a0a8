//! git's settings, and copies of them that hold no credential and sign nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use model::{Result, names_secret, replace_url_credentials, url_credentials};

use crate::runner::Call;
use crate::{Git, Repository};

pub(crate) const LIST: [&str; 6] =
    ["config", "--list", "-z", "--includes", "--show-scope", "--show-origin"];

/// The sections that sign in or sign, and those that listing the settings has resolved.
const DROPPED_SECTIONS: &[&str] =
    &["credential", "gpg", "http", "imap", "include", "includeif", "maintenance", "sendemail"];
/// Exceptions to `DROPPED_SECTIONS`, by the last part of their names.
const HARMLESS_HTTP: &[&str] = &["postbuffer", "sslcainfo", "sslcapath", "sslverify", "version"];
/// Settings that sign in or sign, or that name something which a sandbox cannot reach.
const DROPPED_KEYS: &[&str] = &[
    "commit.gpgsign",
    "commit.template",
    "core.askpass",
    "core.fsmonitor",
    "core.sshcommand",
    "init.templatedir",
    "lfs.storage",
    "log.showsignature",
    "merge.verifysignatures",
    "push.gpgsign",
    "tag.forcesignannotated",
    "tag.gpgsign",
    "user.signingkey",
];
/// The shortest value that counts as a credential. Masking a shorter one would garble plain text.
const MIN_CREDENTIAL_LENGTH: usize = 6;
/// The shortest user name in a URL that is taken for a token.
const MIN_TOKEN_LENGTH: usize = 16;

/// One entry of `git config --list`.
#[derive(Clone)]
pub(crate) struct Setting {
    pub(crate) scope: String,
    pub(crate) file: Option<PathBuf>,
    /// Its name, whose first and last parts are in lower case.
    pub(crate) key: String,
    /// None for a bare name, which means true.
    pub(crate) value: Option<String>,
}

/// Every setting that applies in one place, in the order in which git reads them.
pub(crate) struct Settings(pub(crate) Vec<Setting>);

impl Setting {
    pub(crate) fn section(&self) -> &str {
        self.key.split('.').next().unwrap_or_default()
    }

    pub(crate) fn subsection(&self) -> Option<&str> {
        Some(self.key.split_once('.')?.1.rsplit_once('.')?.0)
    }

    pub(crate) fn name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    pub(crate) fn text(&self) -> &str {
        self.value.as_deref().unwrap_or("true")
    }

    pub(crate) fn is_on(&self) -> bool {
        !["", "0", "false", "no", "off"].contains(&self.text().to_lowercase().as_str())
    }

    /// Whether its value is an address with a password or a token in it, and not just a user's name.
    pub(crate) fn signs_in(&self) -> bool {
        let mut users = url_credentials(self.text()).into_iter().map(|range| &self.text()[range]);
        users.any(|user| user.contains(':') || user.len() > MIN_TOKEN_LENGTH)
    }

    fn credentials(&self) -> Vec<String> {
        let (value, mut found) = (self.text(), Vec::new());
        for text in [self.key.as_str(), value] {
            for range in url_credentials(text) {
                let whole = text[range].trim_end_matches('@');
                let (user, password) = whole.split_once(':').unwrap_or((whole, ""));
                found.extend((user.len() >= MIN_TOKEN_LENGTH).then_some(user));
                found.extend((password != "x-oauth-basic").then_some(password));
            }
        }
        if self.name() == "extraheader" {
            let header = value.split_once(':').filter(|(name, _)| names_secret(name));
            found.extend(header.and_then(|(_, value)| value.split_whitespace().last()));
        } else if self.names_secret() {
            found.push(value);
        }
        // A helper or an alias that is written out, as in `!echo password=…`.
        let words = value.split(|c: char| c.is_whitespace() || "\"';&".contains(c));
        let assigned = words.filter_map(|word| word.split_once('='));
        let literal = assigned.filter(|(name, it)| names_secret(name) && !it.contains(['$', '`']));
        found.extend(literal.map(|(_, value)| value));
        found.retain(|it| it.len() >= MIN_CREDENTIAL_LENGTH);
        found.into_iter().map(str::to_owned).collect()
    }

    fn names_secret(&self) -> bool {
        self.section() != "alias" && (names_secret(self.name()) || self.name() == "smtppass")
    }

    fn may_be_copied(&self) -> bool {
        let is_harmless = self.section() == "http" && HARMLESS_HTTP.contains(&self.name());
        let names_outside_hooks = self.key == "core.hookspath"
            && (self.text().starts_with('~') || Path::new(self.text()).has_root());
        (is_harmless || !DROPPED_SECTIONS.contains(&self.section()))
            && !DROPPED_KEYS.contains(&self.key.as_str())
            && !names_outside_hooks
            && !self.names_secret()
            && url_credentials(&self.key).is_empty()
    }
}

impl Settings {
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(key).map(Setting::text)
    }

    /// Runs `call`, which was made with [`LIST`].
    pub(crate) fn read(call: Call) -> Result<Self> {
        let listed = call.run("read git's settings")?;
        let fields: Vec<&[u8]> = listed.stdout.split_str("\0").collect();
        let settings = fields.chunks_exact(3).map(|fields| {
            let entry = fields[2].to_str_lossy();
            let (key, value) = entry.split_once('\n').unzip();
            Setting {
                scope: fields[0].to_str_lossy().into(),
                file: fields[1].strip_prefix(b"file:").map(|it| it.to_path_lossy().into()),
                key: key.unwrap_or(&entry).into(),
                value: value.map(str::to_owned),
            }
        });
        Ok(Self(settings.collect()))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Setting> {
        self.0.iter().rfind(|it| it.key == key)
    }

    /// The files that they came from, and those of the person's from which more could come.
    pub(crate) fn files(&self, git: &Git) -> BTreeSet<PathBuf> {
        let environment = git.environment();
        let possible = [
            environment.get("GIT_CONFIG_GLOBAL").map(PathBuf::from),
            environment.home().map(|home| home.join(".gitconfig")),
            config_folder(git).map(|folder| folder.join("config")),
        ];
        let files = self.0.iter().filter_map(|it| it.file.clone());
        let files: BTreeSet<_> = files.chain(possible.into_iter().flatten()).collect();
        // One that is a link into the person's dotfiles changes at the other end.
        let targets = files.iter().filter_map(|file| dunce::canonicalize(file).ok());
        targets.chain(files.iter().cloned()).collect()
    }

    /// Whether it is a partial clone, which lacks objects that its remote has promised.
    pub(crate) fn is_partial(&self) -> bool {
        self.0.iter().any(|it| {
            it.key == "extensions.partialclone"
                || it.section() == "remote" && it.name() == "promisor" && it.is_on()
        })
    }

    fn credentials(&self) -> BTreeSet<String> {
        self.0.iter().flat_map(Setting::credentials).collect()
    }

    /// The `wanted` settings as a config file, without credentials or signing.
    pub(crate) fn copy(&self, wanted: impl Fn(&Setting) -> bool) -> String {
        let (credentials, mut file) = (self.credentials(), String::new());
        for setting in self.0.iter().filter(|it| wanted(it) && it.may_be_copied()) {
            let value = replace_url_credentials(setting.text(), "");
            // A weak password may be a word that a remote's address has too.
            let is_address = value != setting.text() && setting.section() != "alias";
            if is_address || !credentials.iter().any(|it| value.contains(it)) {
                let subsection = setting.subsection().map(|it| format!(" {}", quoted(it)));
                let (section, name) = (setting.section(), setting.name());
                let subsection = subsection.unwrap_or_default();
                file += &format!("[{section}{subsection}]\n\t{name} = {}\n", quoted(&value));
            }
        }
        file
    }
}

/// `text` as a value in a config file.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// The folder of the person's global ignore and attributes files.
fn config_folder(git: &Git) -> Option<PathBuf> {
    let chosen = git.environment().get("XDG_CONFIG_HOME").filter(|it| !it.is_empty());
    let usual = || Some(git.environment().home()?.join(".config"));
    Some(chosen.map(PathBuf::from).or_else(usual)?.join("git"))
}

impl Repository {
    pub(crate) fn settings(&self) -> Result<Settings> {
        Settings::read(self.folder.call(&LIST))
    }

    /// The person's global settings as they apply to this repository, without credentials or
    /// signing. Each file has its path in a home folder.
    pub fn global_settings_for_sandbox(&self) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        const NAMED: [(&str, &str); 2] =
            [("core.excludesfile", "ignore"), ("core.attributesfile", "attributes")];
        let (git, mut settings) = (&self.folder.git, self.settings()?);
        let config =
            settings.copy(|it| it.scope == "global" && NAMED.iter().all(|(key, _)| it.key != *key));
        let mut files = vec![(PathBuf::from(".gitconfig"), config.into_bytes())];
        settings.0.retain(|it| it.scope == "global");
        for (key, name) in NAMED {
            let source = match settings.get(key).map(Setting::text) {
                Some(path) => match path.strip_prefix("~/") {
                    Some(rest) => git.environment().home().map(|home| home.join(rest)),
                    // A relative one is a working tree's file, which an agent could make a link.
                    None => Some(PathBuf::from(path)).filter(|it| it.is_absolute()),
                },
                None => config_folder(git).map(|folder| folder.join(name)),
            };
            if let Some(bytes) = source.filter(|it| it.is_file()).and_then(|it| fs::read(it).ok()) {
                files.push((Path::new(".config/git").join(name), bytes));
            }
        }
        Ok(files)
    }

    /// The passwords and tokens that git's settings hold, in any scope.
    pub fn credentials(&self) -> Vec<String> {
        self.settings().map(|it| it.credentials().into_iter().collect()).unwrap_or_default()
    }

    /// The folder in which Git LFS keeps the project's files, under `objects`.
    pub(crate) fn lfs_storage(&self, settings: &Settings) -> PathBuf {
        self.common_dir.join(settings.get("lfs.storage").map_or("lfs", Setting::text))
    }
}
