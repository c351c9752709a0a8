//! The language servers that are looked for, and the files that each one serves.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use model::RelPath;

pub struct Language {
    /// Its key under `[language_servers]`.
    pub name: &'static str,
    /// Each ending, with the language's id in the protocol where that is not its name.
    endings: &'static str,
    /// The usual servers, the best first.
    commands: &'static [&'static str],
}

/// A server that is installed.
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<OsString>,
}

const fn language(
    name: &'static str,
    endings: &'static str,
    commands: &'static [&'static str],
) -> Language {
    Language { name, endings, commands }
}

static LANGUAGES: [Language; 13] = [
    language("rust", "rs", &["rust-analyzer"]),
    language(
        "typescript",
        "ts mts cts tsx:typescriptreact js:javascript mjs:javascript cjs:javascript jsx:javascriptreact",
        &["typescript-language-server --stdio", "tsgo --lsp --stdio", "tsc --lsp --stdio"],
    ),
    language(
        "python",
        "py pyi",
        &["basedpyright-langserver --stdio", "pyright-langserver --stdio", "ty server", "pylsp"],
    ),
    language("go", "go", &["gopls"]),
    language("c", "c h cc:cpp cpp:cpp cxx:cpp hh:cpp hpp:cpp", &["clangd"]),
    language("csharp", "cs", &["csharp-ls"]),
    language("java", "java", &["jdtls"]),
    language("kotlin", "kt kts", &["kotlin-language-server"]),
    language("php", "php", &["intelephense --stdio", "phpactor language-server"]),
    language("ruby", "rb", &["ruby-lsp", "solargraph stdio"]),
    language("svelte", "svelte", &["svelteserver --stdio"]),
    language("swift", "swift", &["sourcekit-lsp"]),
    language("terraform", "tf", &["terraform-ls serve"]),
];

impl Language {
    /// A file's language, and its id in the protocol.
    pub fn of(path: &RelPath) -> Option<(&'static Self, &'static str)> {
        let path = path.to_string();
        let ending = path.rsplit_once('.')?.1;
        LANGUAGES.iter().find_map(|language| {
            let mut all = language
                .endings
                .split(' ')
                .map(|it| it.split_once(':').unwrap_or((it, language.name)));
            all.find(|it| it.0 == ending).map(|it| (language, it.1))
        })
    }

    /// The servers to try for a file of the workspace at `root`: the `chosen` command alone, or else
    /// each of the usual ones that its packages or `search_path` have. It blocks.
    pub fn programs(
        &self,
        chosen: Option<&[String]>,
        root: &Path,
        file: &RelPath,
        search_path: Option<&OsStr>,
    ) -> Vec<Program> {
        let on_disk = file.under(root);
        let folders = on_disk.ancestors().skip(1).take_while(|it| it.starts_with(root));
        let own = folders.flat_map(|it| {
            ["node_modules/.bin", ".venv/bin", ".venv/Scripts"].map(|bin| it.join(bin))
        });
        let all =
            std::env::join_paths(own.chain(search_path.iter().flat_map(std::env::split_paths)))
                .ok();
        let commands: Vec<Vec<&str>> = match chosen {
            Some(chosen) => vec![chosen.iter().map(String::as_str).collect()],
            None => self.commands.iter().map(|it| it.split(' ').collect()).collect(),
        };
        let mut programs = Vec::new();
        for (name, arguments) in commands.iter().filter_map(|it| it.split_first()) {
            // All of them, since rustup has a stand-in by that name whether or not it has the server.
            for path in which::which_in_all(name, all.clone(), root).into_iter().flatten() {
                programs
                    .push(Program { path, arguments: arguments.iter().map(Into::into).collect() });
            }
        }
        programs
    }
}
