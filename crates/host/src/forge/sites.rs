//! Which forge hosts a project, which of its repositories is meant, and signing in there.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ::forge::{Address, Api, Forge, RateLimit, RepositoryUrl, Urgency};
use keychain::{Key, Keychain};
use model::{Error, ErrorCode, ForgeKind, ProjectId, PullRequest, Result};
use parking_lot::Mutex;
use process::Environment;
use protocol::{ConfigureForge, ForgeStatus, TokenSource};
use providers::BaseUrl;
use sha2::{Digest, Sha256};
use url::Url;

use super::tokens::{self, Token, Tokens};
use crate::core::{Core, blocking};
use crate::settings::{ForgeTable, Settings};
use crate::workspace::Workspaces;

/// A repository on a forge.
#[derive(Clone)]
pub(super) struct Repo {
    pub(super) url: RepositoryUrl,
    /// The forge's name in config.toml and in the keychain.
    pub(super) host: String,
    pub(super) kind: Option<ForgeKind>,
    pub(super) table: Option<ForgeTable>,
    /// The remote that it is, if it is one.
    pub(super) remote: Option<String>,
    /// An address that git can fetch it from.
    clone_url: String,
    /// Whether the person has said that pull requests go here.
    is_default: bool,
}

impl Repo {
    /// What to tell `git fetch`.
    pub(super) fn source(&self) -> &str {
        self.remote.as_deref().unwrap_or(&self.clone_url)
    }

    fn api_root(&self, kind: ForgeKind) -> String {
        let configured = self.table.as_ref().and_then(|table| table.api_url.as_ref());
        configured.map_or_else(|| self.url.api_root(kind), |url| url.as_str().to_owned())
    }
}

/// A repository whose forge has a token.
pub(super) struct Site {
    pub(super) repo: Repo,
    pub(super) kind: ForgeKind,
    pub(super) forge: Box<dyn Forge>,
    source: TokenSource,
    known: Arc<Known>,
}

/// The address of a forge's API, and the hash of a token.
type SignIn = (String, [u8; 32]);

/// What is kept of one token at one forge.
#[derive(Default)]
struct Known {
    limit: Arc<RateLimit>,
    account: tokio::sync::OnceCell<String>,
    /// The repository that each is a fork of.
    parents: Mutex<HashMap<String, Option<String>>>,
}

impl Site {
    pub(super) fn path(&self) -> &str {
        &self.repo.url.path
    }

    pub(super) async fn account(&self) -> Result<String> {
        self.known.account.get_or_try_init(|| self.forge.account()).await.cloned()
    }

    async fn parent(&self) -> Result<Option<String>> {
        if let Some(known) = self.known.parents.lock().get(self.path()) {
            return Ok(known.clone());
        }
        let parent = self.forge.parent(self.path()).await?;
        self.known.parents.lock().insert(self.path().to_owned(), parent.clone());
        Ok(parent)
    }
}

/// The remotes of a project that are on the network.
pub(super) struct Repos(Vec<Repo>);

impl Repos {
    pub(super) fn named(&self, remote: &str) -> Option<&Repo> {
        self.0.iter().find(|repo| repo.remote.as_deref() == Some(remote))
    }

    /// Where pull requests from `own` go, as far as the remotes tell. `tracked` is the base's remote.
    pub(super) fn target<'a>(&'a self, own: &'a Repo, tracked: &str) -> &'a Repo {
        let default = self.0.iter().find(|repo| repo.is_default);
        let tracked = self.named(tracked).filter(|repo| !repo.url.is(&own.url));
        let mut others = [default, tracked, self.named("upstream")].into_iter().flatten();
        others.find(|repo| repo.url.root == own.url.root).unwrap_or(own)
    }

    /// Another repository of the forge that `near` is on.
    fn sibling(&self, near: &Repo, path: String) -> Repo {
        let url = near.url.sibling(path);
        self.0.iter().find(|repo| repo.url.is(&url)).cloned().unwrap_or_else(|| {
            let (start, end) = near.clone_url.rsplit_once(&near.url.path).unwrap_or_default();
            let clone_url = format!("{start}{}{end}", url.path);
            Repo { url, clone_url, remote: None, is_default: false, ..near.clone() }
        })
    }

    /// The repository that a pull request is in.
    pub(super) fn of(&self, request: &PullRequest) -> Result<Repo> {
        let within = |near: &Repo| {
            let path = request.repository.strip_prefix(&near.url.sibling(String::new()).page())?;
            Some(Repo {
                kind: near.kind.or(Some(request.forge)),
                ..self.sibling(near, path.to_owned())
            })
        };
        self.0.iter().find_map(within).ok_or_else(|| {
            Error::not_found(format!("No remote is on the forge of {}.", request.repository))
                .hint("Add it again with `git remote add`.")
        })
    }
}

pub(crate) struct Sites {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    pub(super) tokens: Tokens,
    known: Mutex<HashMap<SignIn, Arc<Known>>>,
}

impl Sites {
    pub(super) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
    ) -> Self {
        Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            tokens: Tokens::new(Keychain::of(core.home.path())),
            known: Mutex::default(),
        }
    }

    pub(super) async fn repos(&self, project: &ProjectId) -> Result<Repos> {
        let (open, file) =
            (self.workspaces.repository(project).await?, self.settings.config.clone());
        let (remotes, ssh, tables) = blocking(move || {
            let repository = open.snapshots.repository();
            Ok((repository.remotes()?, repository.ssh_command()?, file.read()?.forges))
        })
        .await?;
        let tables = tables.into_iter().map(|(host, table)| (host.to_lowercase(), table)).collect();
        let mut repos = Vec::new();
        for git::Remote { name, urls, is_default } in remotes {
            // Either address may be a shorthand or a mirror's, so the one that names a forge counts.
            let mut found: Option<Repo> = None;
            for url in urls {
                let Some(address) = Address::parse(&url) else { continue };
                let address = self.behind_alias(address, &ssh, &tables).await;
                let repo =
                    place(&address, &tables, url).filter(|it| found.is_none() || it.kind.is_some());
                found = repo.or(found);
                if found.as_ref().is_some_and(|repo| repo.kind.is_some()) {
                    break;
                }
            }
            repos.extend(found.map(|repo| Repo { remote: Some(name), is_default, ..repo }));
        }
        Ok(Repos(repos))
    }

    /// The address with the host that SSH would really connect to.
    async fn behind_alias(
        &self,
        address: Address,
        ssh: &str,
        tables: &BTreeMap<String, ForgeTable>,
    ) -> Address {
        let is_known = address.web_scheme.is_some()
            || matches!(address.host.as_str(), "github.com" | "gitlab.com")
            || address.names().iter().any(|name| tables.contains_key(name));
        let words = shell_words::split(ssh).unwrap_or_default();
        let Some((program, options)) =
            words.split_first().filter(|_| !is_known && !address.host.starts_with('-'))
        else {
            return address;
        };
        let args: Vec<&str> =
            options.iter().map(String::as_str).chain(["-G", &address.host]).collect();
        let said = tokens::output(&self.core.environment().await, program, &args)
            .await
            .unwrap_or_default();
        let real = said.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::trim);
        // A name says more than the number that it stands for, unless that is configured.
        let real =
            real.map(|host| Address { host: host.to_owned(), ..address.clone() }).filter(|real| {
                real.host.parse::<std::net::IpAddr>().is_err()
                    || real.names().iter().any(|it| tables.contains_key(it))
            });
        real.unwrap_or(address)
    }

    /// Signs in to a repository's forge. None if there is no token for it.
    pub(super) async fn connect(
        &self,
        repo: Repo,
        environment: &Environment,
        urgency: Urgency,
    ) -> Result<Option<Site>> {
        let Some(Token { kind, key, source }) =
            self.tokens.find(&repo, environment, urgency).await?
        else {
            return Ok(None);
        };
        let root = Url::parse(&repo.api_root(kind)).map_err(Error::internal)?;
        let is_chosen = repo.table.as_ref().is_some_and(|table| table.api_url.is_some());
        if root.scheme() != "https" && !net::is_loopback(&root) && !is_chosen {
            return Err(Error::new(
                ErrorCode::ForgeSignIn,
                format!("{root} would get the token unencrypted."),
            )
            .hint("Give the address of its API in Settings > Forges."));
        }
        let name = (root.to_string(), Sha256::digest(key.expose()).into());
        let known = self.known.lock().entry(name).or_default().clone();
        let proxy = proxy_in(environment);
        let api = Api { root, token: key, proxy, limit: known.limit.clone(), urgency };
        Ok(Some(Site { repo, kind, forge: ::forge::connect(kind, api), source, known }))
    }

    pub(super) async fn require(
        &self,
        repo: Repo,
        environment: &Environment,
        urgency: Urgency,
    ) -> Result<Site> {
        let (host, kind) = (repo.host.clone(), repo.kind);
        self.connect(repo, environment, urgency).await?.ok_or_else(|| {
            let message = match kind {
                Some(_) => format!("There is no token for {host}."),
                None => format!("Signalbox does not know what kind of forge {host} is."),
            };
            Error::new(ErrorCode::ForgeSignIn, message)
                .hint("Set it up in Settings > Forges, or under [forges] in config.toml.")
        })
    }

    /// The site itself, or the repository that it is a fork of, unless the person has chosen the fork.
    pub(super) async fn upstream_of(&self, site: Site, repos: &Repos) -> Result<Site> {
        let is_chosen = site.repo.is_default || site.repo.remote.as_deref() == Some("upstream");
        match if is_chosen { None } else { site.parent().await? } {
            Some(parent) => Ok(Site { repo: repos.sibling(&site.repo, parent), ..site }),
            None => Ok(site),
        }
    }

    /// A project's remotes, with the one that its pull requests go to, as far as they tell.
    /// None if it has no remote on the network.
    pub(super) async fn home(&self, project: &ProjectId) -> Result<Option<(Repos, Repo)>> {
        let (open, repos) =
            (self.workspaces.repository(project).await?, self.repos(project).await?);
        let Some(first) = repos.0.first() else { return Ok(None) };
        let names = blocking(move || {
            let repository = open.snapshots.repository();
            let branch = repository.folder.branch()?.unwrap_or_default();
            Ok([repository.push_remote(&branch, &branch)?, repository.upstream(&branch)?.remote])
        });
        let [pushed, tracked] = names.await.unwrap_or_default();
        let target = repos.target(repos.named(&pushed).unwrap_or(first), &tracked).clone();
        Ok(Some((repos, target)))
    }

    /// The repository that has a project's issues and pull requests.
    pub(super) async fn of_project(
        &self,
        project: &ProjectId,
        environment: &Environment,
        urgency: Urgency,
    ) -> Result<Site> {
        let (repos, repo) = self.home(project).await?.ok_or_else(|| {
            Error::not_found("This repository has no remote on a forge.")
                .hint("Add one with `git remote add origin URL`.")
        })?;
        self.upstream_of(self.require(repo, environment, urgency).await?, &repos).await
    }

    /// The repository and the number that the person means by `item`: a number, or a page's address.
    /// `nouns` are the words that may come before the number in one.
    pub(super) async fn of_item(
        &self,
        project: &ProjectId,
        item: &str,
        nouns: &[&str],
        environment: &Environment,
    ) -> Result<(Site, u32)> {
        let (site, item) =
            (self.of_project(project, environment, Urgency::Asked).await?, item.trim());
        if let Ok(number) = item.trim_start_matches(['#', '!']).parse() {
            return Ok((site, number));
        }
        let (url, number) = site.repo.url.item_at(item, nouns).ok_or_else(|| {
            Error::invalid(format!(
                "{item:?} is neither a number nor such a page of {}.",
                site.repo.host
            ))
            .hint(format!(
                "Give its number, or an address like {}/{}/12.",
                site.repo.url.page(),
                nouns[0]
            ))
        })?;
        Ok((
            Site { repo: self.repos(project).await?.sibling(&site.repo, url.path), ..site },
            number,
        ))
    }

    pub(crate) async fn status(
        &self,
        project: &ProjectId,
        environment: &Environment,
    ) -> Result<Option<ForgeStatus>> {
        let Some((repos, repo)) = self.home(project).await? else { return Ok(None) };
        let mut status = ForgeStatus {
            host: repo.host.clone(),
            kind: repo.kind,
            api_url: repo
                .table
                .as_ref()
                .and_then(|it| Some(it.api_url.as_ref()?.as_str().to_owned())),
            repository: repo.url.page(),
            token_source: None,
            account: None,
            problem: None,
        };
        let signed_in = async {
            let Some(site) = self.connect(repo, environment, Urgency::Asked).await? else {
                return Ok(());
            };
            (status.kind, status.token_source) = (Some(site.kind), Some(site.source.clone()));
            status.account = Some(site.forge.account().await?);
            status.repository = self.upstream_of(site, &repos).await?.repo.url.page();
            Ok(())
        };
        let problem: Option<Error> = signed_in.await.err();
        self.note(problem.as_ref());
        Ok(Some(ForgeStatus { problem, ..status }))
    }

    /// Takes in what went wrong with a request.
    pub(super) fn note(&self, problem: Option<&Error>) {
        if problem.is_some_and(|error| error.code == ErrorCode::ForgeSignIn) {
            self.tokens.forget();
        }
    }

    pub(crate) async fn configure(
        &self,
        ConfigureForge { host, kind, api_url, token }: ConfigureForge,
        environment: &Environment,
    ) -> Result<()> {
        let (host, token) =
            (host.trim().to_lowercase(), token.as_deref().map(Key::parse).transpose()?);
        if !Url::parse(&format!("ssh://{host}"))
            .is_ok_and(|url| !host.is_empty() && url.authority() == host)
        {
            return Err(Error::invalid(format!("{host:?} is no name of a host."))
                .hint("Give it as the remote's address has it."));
        }
        let api_url = api_url
            .filter(|it| !it.trim().is_empty())
            .as_deref()
            .map(BaseUrl::parse)
            .transpose()?;
        let table = ForgeTable { kind: Some(kind), api_url: api_url.clone(), token_env: None };
        let address = format!("https://{host}/owner/name");
        let repo = Address::parse(&address)
            .and_then(|it| place(&it, &BTreeMap::from([(host.clone(), table)]), address));
        if let Some((token, repo)) = token.clone().zip(repo) {
            let root = Url::parse(&repo.api_root(kind)).map_err(Error::internal)?;
            let api = Api {
                root,
                token,
                proxy: proxy_in(environment),
                limit: Arc::default(),
                urgency: Urgency::Asked,
            };
            // One that is refused must not take the place of one that works. Offline, it is kept untried.
            if let Err(refusal) = ::forge::connect(kind, api).account().await
                && refusal.code == ErrorCode::ForgeSignIn
            {
                return Err(
                    refusal.hint("Nothing was changed. Copy the token again from the forge.")
                );
            }
        }
        let (file, keychain) = (self.settings.config.clone(), self.tokens.keychain.clone());
        blocking(move || {
            file.edit(|edit| {
                let old =
                    edit.config.forges.iter().find(|(name, _)| name.eq_ignore_ascii_case(&host));
                let name = old.map_or(host.clone(), |(name, _)| name.clone());
                // A variable would win over the token that was just given.
                let token_env =
                    old.and_then(|(_, old)| old.token_env.clone()).filter(|_| token.is_none());
                token
                    .into_iter()
                    .try_for_each(|token| keychain.set(&tokens::account(&host), token))?;
                edit.set_forge(&name, &ForgeTable { kind: Some(kind), api_url, token_env })
            })
        })
        .await
    }

    pub(crate) async fn remove_token(&self, host: &str) -> Result<()> {
        let (keychain, account) =
            (self.tokens.keychain.clone(), tokens::account(&host.trim().to_lowercase()));
        blocking(move || keychain.remove(&account)).await.map(drop)
    }
}

fn proxy_in(environment: &Environment) -> Option<net::Proxy> {
    net::Proxy::from_variables(&|name| Some(environment.get(name)?.to_str()?.to_owned()))
}

/// The repository at an address, by what config.toml says of its host.
fn place(
    address: &Address,
    tables: &BTreeMap<String, ForgeTable>,
    clone_url: String,
) -> Option<Repo> {
    let mut root = address.web_root()?;
    let mut names = address.names().into_iter().chain([root.authority().to_owned()]);
    let configured = names.find_map(|name| tables.get(&name).map(|table| (name, table.clone())));
    let (host, table) = configured.unzip();
    let host = host.unwrap_or_else(|| root.authority().to_owned());
    // The API's address says where the pages are, which an SSH address cannot.
    let api =
        table.as_ref().and_then(|table| table.api_url.as_ref()?.as_str().rsplit_once("/api/v"));
    if let Some(pages) = api.and_then(|(pages, _)| Url::parse(pages).ok()) {
        match address.web_scheme {
            Some(_) => root.set_path(pages.path()),
            None => root = pages,
        }
    }
    let kind = table.as_ref().and_then(|table| table.kind).or(address.kind());
    let url = RepositoryUrl::new(root, address);
    Some(Repo { url, host, kind, table, remote: None, clone_url, is_default: false })
}
