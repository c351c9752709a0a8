//! HTTP to a provider: which client, which address, which headers.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use model::{Api, Error, ErrorCode, Result};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, Method, NoProxy, RequestBuilder, Response, redirect};
use tokio::sync::Mutex;
use url::{Host, Url};

use crate::spec::Quirk;
use crate::{BaseUrl, Provider, Variables};

/// From the person's environment, which an app started from a dock does not inherit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proxy {
    https: Option<String>,
    http: Option<String>,
    except: Option<String>,
}

impl Proxy {
    pub fn from_variables(variables: Variables<'_>) -> Option<Self> {
        let get = |name: &str| {
            variables(name)
                .or_else(|| variables(&name.to_lowercase()))
                .filter(|value| !value.is_empty())
        };
        let https = get("HTTPS_PROXY").or_else(|| get("ALL_PROXY"));
        let http = get("HTTP_PROXY").or_else(|| get("ALL_PROXY"));
        (https.is_some() || http.is_some()).then(|| Self { https, http, except: get("NO_PROXY") })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Route {
    Direct,
    System,
    Through(Proxy),
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        // Servers print 0.0.0.0 as their address, and people copy it.
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(crate) async fn client(url: &Url, proxy: Option<&Proxy>) -> Result<Client> {
    kept_client(url, proxy, false).await
}

/// It follows a redirect that keeps the request and the origin, as from `/mcp` to `/mcp/`.
pub async fn client_within_origin(url: &Url, proxy: Option<&Proxy>) -> Result<Client> {
    kept_client(url, proxy, true).await
}

/// Clients are kept for their open connections, and because making one reads the trust store.
async fn kept_client(url: &Url, proxy: Option<&Proxy>, follows: bool) -> Result<Client> {
    static CLIENTS: LazyLock<Mutex<HashMap<(Route, bool), Client>>> = LazyLock::new(Mutex::default);
    let route = match proxy {
        _ if is_loopback(url) => Route::Direct,
        Some(proxy) => Route::Through(proxy.clone()),
        None => Route::System,
    };
    let route = (route, follows);
    let mut clients = CLIENTS.lock().await;
    if let Some(client) = clients.get(&route) {
        return Ok(client.clone());
    }
    let wanted = route.clone();
    let built = tokio::task::spawn_blocking(|| build(wanted)).await.map_err(Error::internal)?;
    let client = built.map_err(|why| {
        Error::new(ErrorCode::Unreachable, format!("Could not set up HTTP: {}.", root_cause(&why)))
            .hint("Check the proxy variables, and that the system has its CA certificates.")
    })?;
    Ok(clients.entry(route).or_insert(client).clone())
}

fn build((route, follows): (Route, bool)) -> reqwest::Result<Client> {
    let within_origin = move |hop: redirect::Attempt<'_>| {
        let stays = hop.previous().iter().all(|earlier| earlier.origin() == hop.url().origin());
        let is_same = matches!(hop.status().as_u16(), 307 | 308) && hop.previous().len() <= 5;
        if follows && stays && is_same { hop.follow() } else { hop.stop() }
    };
    let mut builder = Client::builder()
        .user_agent(concat!("signalbox/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        // A redirect would carry the key's header to wherever it points.
        .redirect(redirect::Policy::custom(within_origin));
    match route {
        // A local server's connections are cheap, and go stale whenever it restarts.
        Route::Direct => builder = builder.no_proxy().pool_max_idle_per_host(0),
        Route::System => {}
        Route::Through(Proxy { https, http, except }) => {
            let except = except.as_deref().and_then(NoProxy::from_string);
            let proxies = [https.map(reqwest::Proxy::https), http.map(reqwest::Proxy::http)];
            for proxy in proxies.into_iter().flatten() {
                builder = builder.proxy(proxy?.no_proxy(except.clone()));
            }
        }
    }
    builder.build()
}

pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    let cause = causes.last().unwrap_or(error).to_string();
    cause.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Stops reading once it has more than `limit` bytes.
pub(crate) async fn body_up_to(mut response: Response, limit: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

impl Provider {
    pub(crate) fn url<S: AsRef<str>>(&self, base: &BaseUrl, path: &[S]) -> Result<Url> {
        let broken = || {
            Error::new(ErrorCode::Config, format!("The address of {} is no URL.", self.name))
                .hint(format!("Check the variables in {}.", base.as_str()))
        };
        let mut url = Url::parse(&self.fill(base.as_str())?).map_err(|_| broken())?;
        url.path_segments_mut().map_err(|()| broken())?.pop_if_empty().extend(path);
        Ok(url)
    }

    /// `chat` fills `{chat}` in headers, by which gateways send a chat to the server that cached it.
    pub(crate) async fn request(
        &self,
        method: Method,
        url: Url,
        api: Api,
        chat: &str,
    ) -> Result<RequestBuilder> {
        let mut headers = Vec::new();
        if method == Method::POST {
            headers.push(("content-type", "application/json".to_owned()));
        }
        if api == Api::AnthropicMessages {
            headers.push(("anthropic-version", "2023-06-01".to_owned()));
        }
        if let Some(key) = self.key.clone()? {
            let bearer = self.quirks.contains(&Quirk::Bearer);
            let name = self.key_header.as_deref().unwrap_or(match api {
                Api::AnthropicMessages if !bearer => "x-api-key",
                Api::Gemini if !bearer => "x-goog-api-key",
                _ => "authorization",
            });
            let scheme =
                if name.to_lowercase().ends_with("authorization") { "Bearer " } else { "" };
            headers.push((name, format!("{scheme}{}", key.expose())));
        }
        for (name, template) in &self.headers {
            headers.push((name, self.fill(template)?.replace("{chat}", chat)));
        }
        let mut map = reqwest::header::HeaderMap::new();
        for (name, value) in headers.into_iter().filter(|(_, value)| !value.is_empty()) {
            let (Ok(header), Ok(mut value)) =
                (HeaderName::try_from(name), HeaderValue::try_from(value))
            else {
                let message = format!("The header {name:?} of {} cannot be sent.", self.name);
                return Err(Error::new(ErrorCode::Config, message)
                    .hint("Take line breaks out of its value, and spaces out of its name."));
            };
            value.set_sensitive(true);
            map.insert(header, value);
        }
        Ok(client(&url, self.proxy.as_ref()).await?.request(method, url).headers(map))
    }
}
