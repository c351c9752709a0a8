//! Requests to one forge: its token, its pages, its rate limit and its errors.

use std::sync::Arc;
use std::time::Duration;

use keychain::Key;
use model::{Error, ErrorCode, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{HeaderMap, LINK, LOCATION};
use reqwest::{Method, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::RateLimit;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 16 << 20;
/// How much of the end of a log is kept.
const MAX_LOG_BYTES: usize = 256 << 10;
const MAX_REDIRECTS: usize = 3;
/// The most pages that are read of one list.
pub(crate) const MAX_PAGES: usize = 50;

/// Whether a person waits for a request.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Urgency {
    Background,
    Asked,
}

#[derive(Clone)]
pub struct Api {
    /// The root of the REST API.
    pub root: Url,
    pub token: Key,
    pub proxy: Option<net::Proxy>,
    pub limit: Arc<RateLimit>,
    pub urgency: Urgency,
}

/// Text as one part of an address.
pub(crate) fn encoded(text: &str) -> String {
    const KEPT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, KEPT).to_string()
}

impl Api {
    pub(crate) fn url(&self, path: &str) -> Result<Url> {
        let url = format!("{}/{path}", self.root.as_str().trim_end_matches('/'));
        Url::parse(&url).map_err(|why| self.unreadable(why))
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.json(self.send(Method::GET, self.url(path)?, None).await?).await
    }

    /// As `get`, but None if there is no such thing.
    pub(crate) async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        if_found(self.get(path).await)
    }

    /// A list, page after page, until it has `most` items.
    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        most: usize,
    ) -> Result<Vec<T>> {
        let (mut url, mut all) = (self.url(path)?, Vec::new());
        // GitHub and GitLab read the first of these, and Gitea the second.
        url.query_pairs_mut().append_pair("per_page", "100").append_pair("limit", "50");
        for _ in 0..MAX_PAGES {
            let response = self.send(Method::GET, url.clone(), None).await?;
            let next = next_page(response.headers(), &url, all.len());
            let page = self.json::<Option<Vec<T>>>(response).await?.unwrap_or_default();
            let is_last = page.is_empty();
            all.extend(page);
            match next(all.len()).filter(|_| !is_last && all.len() < most) {
                Some(query) => url.set_query(Some(&query)),
                None => {
                    all.truncate(most);
                    return Ok(all);
                }
            }
        }
        Err(too_many_pages())
    }

    /// A whole list.
    pub(crate) async fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.list(path, usize::MAX).await
    }

    pub(crate) async fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        self.json(self.send(Method::POST, self.url(path)?, Some(&body)).await?).await
    }

    /// A request whose answer says nothing more than that it was done.
    pub(crate) async fn change(&self, method: Method, path: &str, body: Value) -> Result<()> {
        self.send(method, self.url(path)?, Some(&body)).await.map(drop)
    }

    /// The end of a log, without colours. None if there is none, or no longer.
    pub(crate) async fn log(&self, path: &str) -> Result<Option<String>> {
        let Some(mut response) = if_found(self.send(Method::GET, self.url(path)?, None).await)?
        else {
            return Ok(None);
        };
        let mut end = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|why| self.unreachable(&why))? {
            end.extend_from_slice(&chunk);
            if end.len() > 2 * MAX_LOG_BYTES {
                end.drain(..end.len() - MAX_LOG_BYTES);
            }
        }
        let end = String::from_utf8_lossy(&end[end.len().saturating_sub(MAX_LOG_BYTES)..]);
        Ok(Some(anstream::adapter::strip_str(&end).to_string()))
    }

    /// Sends a request, and fails unless it succeeds. The token goes to the API's origin alone: a
    /// log is often fetched from a store that has a signed address.
    pub(crate) async fn send(
        &self,
        method: Method,
        mut url: Url,
        body: Option<&Value>,
    ) -> Result<Response> {
        let resource = if url.path().ends_with("/graphql") { "graphql" } else { "core" };
        self.limit.admit(resource, self.urgency)?;
        for _ in 0..=MAX_REDIRECTS {
            let is_own = url.origin() == self.root.origin();
            let client = net::client(&url, self.proxy.as_ref()).await?;
            let mut request = client.request(method.clone(), url.clone()).timeout(TIMEOUT);
            if is_own {
                request = request.bearer_auth(self.token.expose());
            }
            if let Some(body) = body {
                request = request.json(body);
            }
            let response =
                request.send().await.map_err(|why| self.unreachable(&why.without_url()))?;
            let status = response.status();
            if is_own && self.limit.note(resource, status, response.headers()) {
                self.limit.admit(resource, self.urgency)?;
            }
            let next =
                response.headers().get(LOCATION).and_then(|it| url.join(it.to_str().ok()?).ok());
            match next
                .filter(|next| status.is_redirection() && self.may_follow(&method, status, next))
            {
                Some(next) => url = next,
                None if status.is_success() => return Ok(response),
                None => return Err(self.refusal(response).await),
            }
        }
        Err(self.unreadable("it redirects too often"))
    }

    /// A read may leave for a place as safe as the API itself. A write stays, and stays a write.
    fn may_follow(&self, method: &Method, status: StatusCode, next: &Url) -> bool {
        let stays = next.origin() == self.root.origin();
        match *method {
            Method::GET if net::is_loopback(next) => stays || net::is_loopback(&self.root),
            Method::GET => stays || next.scheme() == "https",
            _ => stays && matches!(status.as_u16(), 307 | 308),
        }
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        let body = net::body_up_to(response, MAX_BODY_BYTES).await;
        let body = body.map_err(|why| self.unreachable(&why))?;
        if body.len() > MAX_BODY_BYTES {
            return Err(self.unreadable("it is over 16 MiB"));
        }
        serde_json::from_slice(&body).map_err(|why| self.unreadable(why))
    }

    fn host(&self) -> &str {
        self.root.host_str().unwrap_or_default()
    }

    async fn refusal(&self, response: Response) -> Error {
        let (status, host) = (response.status(), self.host());
        let body = self.json::<Value>(response).await.unwrap_or_default();
        let mut reasons = Vec::new();
        for part in [&body["message"], &body["error"], &body["errors"]] {
            collect_reasons(part, &mut reasons);
        }
        let said = if reasons.is_empty() { status.to_string() } else { reasons.join(": ") };
        match status {
            StatusCode::UNAUTHORIZED => {
                Error::new(ErrorCode::ForgeSignIn, format!("{host} refused the token."))
                    .hint("It may have expired. Give a new one in Settings > Forges.")
            }
            StatusCode::NOT_FOUND | StatusCode::GONE => Error::not_found(format!(
                "{host} has no such repository or item."
            ))
            .hint("Check the remote's address, and that your token can read the repository."),
            _ => self.refused(&said),
        }
    }

    pub(crate) fn refused(&self, said: &str) -> Error {
        let said = model::masked(said.trim_end_matches('.'));
        Error::new(ErrorCode::Forge, format!("{} refused: {said:.500}.", self.host()))
            .hint("Its page may say more. Check also what your token may do.")
    }

    pub(crate) fn unreadable(&self, why: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorCode::Forge,
            format!("Could not read the answer of {}: {why}.", self.host()),
        )
        .hint("Check the forge's kind and address in Settings > Forges.")
    }

    fn unreachable(&self, why: &reqwest::Error) -> Error {
        let cause = if why.is_timeout() { "it took too long".into() } else { net::root_cause(why) };
        Error::new(ErrorCode::Unreachable, format!("Could not reach {}: {cause}.", self.host()))
            .hint("Check the network, then try again.")
    }
}

pub(crate) fn if_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn too_many_pages() -> Error {
    Error::new(ErrorCode::TooLarge, format!("The forge's list has more than {MAX_PAGES} pages."))
        .hint("Read it on the forge's page.")
}

/// Each forge nests its reasons in another way.
fn collect_reasons(value: &Value, reasons: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.is_empty() => reasons.push(text.clone()),
        Value::Array(all) => all.iter().for_each(|it| collect_reasons(it, reasons)),
        Value::Object(fields) => match fields.get("message") {
            Some(message) => collect_reasons(message, reasons),
            None => fields.values().for_each(|it| collect_reasons(it, reasons)),
        },
        _ => {}
    }
}

/// The query for the page after this one, given how many items have been read. Only the query is
/// taken from a link, since a forge behind a proxy often names a host that is not its own.
fn next_page(
    headers: &HeaderMap,
    url: &Url,
    before: usize,
) -> impl Fn(usize) -> Option<String> + use<> {
    let header = |name: &str| headers.get(name).and_then(|it| it.to_str().ok());
    let linked = header(LINK.as_str()).and_then(|links| {
        let link = links.split('<').find(|link| link.contains("rel=\"next\""))?;
        Some(link.split_once('>')?.0.split_once('?')?.1.to_owned())
    });
    // Some of Gitea's lists have no link, and only say how long they are.
    let (total, mut url) = (header("x-total-count").and_then(|it| it.parse().ok()), url.clone());
    let mut pairs: Vec<_> = url.query_pairs().into_owned().collect();
    let page = pairs.pop_if(|(name, _)| name == "page").and_then(|(_, page)| page.parse().ok());
    let page = page.unwrap_or(1usize) + 1;
    url.query_pairs_mut().clear().extend_pairs(pairs).append_pair("page", &page.to_string());
    let counted = url.query().map(str::to_owned).filter(|_| before == 0 || page > 2);
    move |read| {
        linked.clone().or(counted.clone().filter(|_| total.is_some_and(|all: usize| read < all)))
    }
}
