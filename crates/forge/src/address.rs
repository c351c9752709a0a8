//! Where a remote's repository is on the web.

use model::ForgeKind;
use url::Url;

/// A remote that is reached over the network. It holds no user name and no password.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// `http` or `https`; None for SSH and git's own protocol.
    pub web_scheme: Option<String>,
    pub host: String,
    pub port: Option<u16>,
    /// Without `.git`, or a slash at either end.
    pub path: String,
}

impl Address {
    /// The address of a remote. None for one that is a folder.
    pub fn parse(remote: &str) -> Option<Self> {
        let url = match remote.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(remote),
            // One letter is a drive.
            (host, path) if host.len() > 1 && !host.contains(['/', '\\']) => {
                Url::parse(&format!("ssh://{host}/{path}"))
            }
            _ => return None,
        };
        let url = url.ok().filter(|it| it.scheme() != "file")?;
        let path = url.path().trim_matches('/');
        Some(Self {
            web_scheme: matches!(url.scheme(), "http" | "https").then(|| url.scheme().to_owned()),
            host: url.host_str()?.to_owned(),
            port: url.port(),
            path: path.strip_suffix(".git").unwrap_or(path).to_owned(),
        })
    }

    /// The names under which its forge may be configured: with its port, then without.
    pub fn names(&self) -> Vec<String> {
        let host = self.host.to_lowercase();
        self.port.map(|port| format!("{host}:{port}")).into_iter().chain([host]).collect()
    }

    /// The kind of forge, as far as its host name tells.
    pub fn kind(&self) -> Option<ForgeKind> {
        let names = [
            ("github", ForgeKind::Github),
            (".ghe.com", ForgeKind::Github),
            ("gitlab", ForgeKind::Gitlab),
            ("gitea", ForgeKind::Gitea),
            ("forgejo", ForgeKind::Gitea),
            ("codeberg", ForgeKind::Gitea),
        ];
        names.into_iter().find(|(name, _)| self.host.contains(name)).map(|(_, kind)| kind)
    }

    /// The root of its forge's pages, unless that is configured.
    pub fn web_root(&self) -> Option<Url> {
        let host = match self.host.as_str() {
            "ssh.github.com" | "www.github.com" => "github.com",
            "altssh.gitlab.com" => "gitlab.com",
            host => host,
        };
        let scheme = self.web_scheme.as_deref().unwrap_or("https");
        let mut root = Url::parse(&format!("{scheme}://{host}")).ok()?;
        root.set_port(self.port.filter(|_| self.web_scheme.is_some())).ok()?;
        Some(root)
    }
}

/// A repository on a forge.
#[derive(Clone, Debug, PartialEq)]
pub struct RepositoryUrl {
    /// The root of the forge's pages, which may have a path.
    pub root: Url,
    /// The repository's path below that.
    pub path: String,
}

impl RepositoryUrl {
    pub fn new(root: Url, address: &Address) -> Self {
        let prefix = format!("{}/", root.path().trim_matches('/'));
        let below = address.path.strip_prefix(&prefix).filter(|_| address.web_scheme.is_some());
        Self { path: below.unwrap_or(&address.path).to_owned(), root }
    }

    /// Another repository of the same forge.
    pub fn sibling(&self, path: String) -> Self {
        Self { root: self.root.clone(), path }
    }

    pub fn page(&self) -> String {
        format!("{}/{}", self.root.as_str().trim_end_matches('/'), self.path)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.page().eq_ignore_ascii_case(&other.page())
    }

    /// Where a forge of this kind has its API, unless that is configured.
    pub fn api_root(&self, kind: ForgeKind) -> String {
        let (root, host) = (self.root.as_str().trim_end_matches('/'), self.root.host_str());
        match (kind, host) {
            (ForgeKind::Github, Some(host))
                if host == "github.com" || host.ends_with(".ghe.com") =>
            {
                format!("https://api.{host}")
            }
            (ForgeKind::Github, _) => format!("{root}/api/v3"),
            (ForgeKind::Gitlab, _) => format!("{root}/api/v4"),
            (ForgeKind::Gitea, _) => format!("{root}/api/v1"),
        }
    }

    /// The repository and the number in the address of an issue's or a pull request's page, if that
    /// is on the same forge. `nouns` are the words that may come before the number.
    pub fn item_at(&self, page: &str, nouns: &[&str]) -> Option<(Self, u32)> {
        let page = Url::parse(page).ok().filter(|it| it.host() == self.root.host())?;
        let parts: Vec<&str> = page.path().strip_prefix(self.root.path())?.split('/').collect();
        let parts: Vec<&str> = parts.into_iter().filter(|it| !matches!(*it, "" | "-")).collect();
        let (place, number) = parts.windows(2).enumerate().skip(2).find_map(|(place, pair)| {
            Some((place, pair[1].parse().ok().filter(|_| nouns.contains(&pair[0]))?))
        })?;
        Some((self.sibling(parts[..place].join("/")), number))
    }

    /// The page for opening a pull request. GitHub's form, which Gitea and Forgejo share, serves
    /// for a forge that is not known.
    pub fn new_pull_request_page(
        &self,
        kind: Option<ForgeKind>,
        branch: &str,
        base: Option<&str>,
    ) -> Option<String> {
        let range = base.map_or(branch.to_owned(), |base| format!("{base}...{branch}"));
        let (path, names): (Vec<&str>, &[&str]) = if kind == Some(ForgeKind::Gitlab) {
            let names = &["merge_request[source_branch]", "merge_request[target_branch]"];
            (vec!["-", "merge_requests", "new"], names)
        } else if self.root.host_str()?.contains("bitbucket") {
            (vec!["pull-requests", "new"], &["source", "dest"])
        } else {
            (["compare"].into_iter().chain(range.split('/')).collect(), &[])
        };
        let mut page = Url::parse(&self.page()).ok()?;
        page.path_segments_mut().ok()?.extend(path);
        for (name, value) in names.iter().zip([branch].into_iter().chain(base)) {
            page.query_pairs_mut().append_pair(name, value);
        }
        Some(page.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_remote_gives_its_page_without_its_password() {
        let github = "https://github.com/acme/shop/compare/main...fix/a%23b";
        for (remote, page) in [
            ("git@github.com:acme/shop.git", Some(github)),
            ("ssh://git@github.com:22/acme/shop", Some(github)),
            ("https://me:secret@github.com/acme/shop.git/", Some(github)),
            (
                "http://gitlab.test:8080/group/sub/shop.git",
                Some(
                    "http://gitlab.test:8080/group/sub/shop/-/merge_requests/new?merge_request\
                     %5Bsource_branch%5D=fix%2Fa%23b&merge_request%5Btarget_branch%5D=main",
                ),
            ),
            (
                "git@bitbucket.org:acme/shop.git",
                Some(
                    "https://bitbucket.org/acme/shop/pull-requests/new?source=fix%2Fa%23b&dest=main",
                ),
            ),
            ("/srv/git/shop.git", None),
            ("../a:b/shop.git", None),
            ("file:///srv/git/shop.git", None),
            ("C:\\git\\shop.git", None),
        ] {
            let found = Address::parse(remote).and_then(|it| {
                let repository = RepositoryUrl::new(it.web_root()?, &it);
                repository.new_pull_request_page(it.kind(), "fix/a#b", Some("main"))
            });
            assert_eq!(found.as_deref(), page, "{remote}");
        }
    }

    #[test]
    fn a_page_names_its_repository_and_number_on_the_same_forge_only() {
        let address = Address::parse("https://code.invalid/git/acme/shop.git").unwrap();
        let own = RepositoryUrl::new("https://code.invalid/git".parse().unwrap(), &address);
        assert_eq!(own.path, "acme/shop");
        for (page, found) in [
            ("https://code.invalid/git/acme/shop/issues/12#note", Some(("acme/shop", 12))),
            ("https://code.invalid/git/a/b/c/-/issues/3", Some(("a/b/c", 3))),
            ("https://code.invalid/git/issues/1/issues/2", Some(("issues/1", 2))),
            ("https://code.invalid/git/acme/shop/pull/12", None),
            ("https://other.invalid/git/acme/shop/issues/12", None),
        ] {
            let item = own.item_at(page, &["issues"]);
            assert_eq!(item.as_ref().map(|(it, number)| (&*it.path, *number)), found, "{page}");
        }
    }
}
