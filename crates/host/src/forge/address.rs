//! Where a remote's repository is on the web.

use model::Forge;
use url::Url;

/// A repository's web address. It holds no user name and no password.
pub(super) struct Address(Url);

impl Address {
    /// The address of a remote. None for one that is a folder.
    pub(super) fn parse(remote: &str) -> Option<Self> {
        let remote = match remote.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(remote),
            // One letter is a drive.
            (host, path) if host.len() > 1 && !host.contains(['/', '\\']) => {
                Url::parse(&format!("ssh://{host}/{path}"))
            }
            _ => return None,
        };
        let remote = remote.ok().filter(|it| it.scheme() != "file")?;
        let on_the_web = matches!(remote.scheme(), "http" | "https");
        let scheme = if on_the_web { remote.scheme() } else { "https" };
        let mut web = Url::parse(&format!("{scheme}://{}", remote.host_str()?)).ok()?;
        web.set_port(remote.port().filter(|_| on_the_web)).ok()?;
        let path = remote.path().trim_matches('/');
        web.set_path(path.strip_suffix(".git").unwrap_or(path));
        Some(Self(web))
    }

    pub(super) fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub(super) fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// The kind of forge, as far as its host name tells.
    pub(super) fn forge(&self) -> Option<Forge> {
        let names = [("github", Forge::Github), ("gitlab", Forge::Gitlab)];
        names.into_iter().find(|(name, _)| self.host().contains(name)).map(|(_, forge)| forge)
    }

    /// The page for opening a pull request. GitHub's form, which Gitea and Forgejo share, serves
    /// for a forge that is not known.
    pub(super) fn new_pull_request_page(&self, branch: &str, base: Option<&str>) -> String {
        let range = base.map_or(branch.to_owned(), |base| format!("{base}...{branch}"));
        let (path, names): (Vec<&str>, &[&str]) = if self.forge() == Some(Forge::Gitlab) {
            let names = &["merge_request[source_branch]", "merge_request[target_branch]"];
            (vec!["-", "merge_requests", "new"], names)
        } else if self.host().contains("bitbucket") {
            (vec!["pull-requests", "new"], &["source", "dest"])
        } else {
            (["compare"].into_iter().chain(range.split('/')).collect(), &[])
        };
        let mut page = self.0.clone();
        if let Ok(mut segments) = page.path_segments_mut() {
            segments.extend(path);
        }
        for (name, value) in names.iter().zip([branch].into_iter().chain(base)) {
            page.query_pairs_mut().append_pair(name, value);
        }
        page.into()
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
            let found =
                Address::parse(remote).map(|it| it.new_pull_request_page("fix/a#b", Some("main")));
            assert_eq!(found.as_deref(), page, "{remote}");
        }
    }
}
