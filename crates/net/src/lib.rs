//! The HTTP client that every request to the outside goes through, so that all of them obey the
//! person's proxy. It knows no provider and no tool.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::Duration;

use model::{Error, ErrorCode, Result};
use reqwest::{Client, ClientBuilder, NoProxy, Response, redirect};
use tokio::sync::Mutex;
use url::{Host, Url};

/// Looks up a variable of the person's environment.
pub type Variables<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

/// The proxy settings in the person's environment, which an app started from a dock does not inherit.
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

impl Route {
    fn to(url: &Url, proxy: Option<&Proxy>) -> Self {
        match proxy {
            _ if is_loopback(url) => Self::Direct,
            Some(proxy) => Self::Through(proxy.clone()),
            None => Self::System,
        }
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        // Servers print 0.0.0.0 as their address, and people copy it.
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A client that follows no redirect, which would carry a key's header to wherever it points.
pub async fn client(url: &Url, proxy: Option<&Proxy>) -> Result<Client> {
    cached_client(Route::to(url, proxy), false).await
}

/// A client that follows a redirect which keeps the request and the origin, as from `/mcp` to
/// `/mcp/`.
pub async fn client_within_origin(url: &Url, proxy: Option<&Proxy>) -> Result<Client> {
    cached_client(Route::to(url, proxy), true).await
}

/// A client that follows no redirect, and connects to `url` at `addresses` alone, since a second
/// look-up could give one that the caller never checked. A private address bypasses the proxy.
pub async fn pinned_client(
    url: &Url,
    addresses: &[SocketAddr],
    is_private: bool,
    proxy: Option<&Proxy>,
) -> Result<Client> {
    let route = if is_private { Route::Direct } else { Route::to(url, proxy) };
    let builder = Client::builder()
        .redirect(redirect::Policy::none())
        .resolve_to_addrs(url.host_str().unwrap_or_default(), addresses);
    build(builder, route).await
}

/// Clients are kept for their open connections, and because making one reads the trust store.
async fn cached_client(route: Route, follows: bool) -> Result<Client> {
    static CLIENTS: LazyLock<Mutex<HashMap<(Route, bool), Client>>> = LazyLock::new(Mutex::default);
    let (mut clients, key) = (CLIENTS.lock().await, (route.clone(), follows));
    if let Some(client) = clients.get(&key) {
        return Ok(client.clone());
    }
    let within_origin = move |hop: redirect::Attempt<'_>| {
        let stays = hop.previous().iter().all(|earlier| earlier.origin() == hop.url().origin());
        let is_same = matches!(hop.status().as_u16(), 307 | 308) && hop.previous().len() <= 5;
        if follows && stays && is_same { hop.follow() } else { hop.stop() }
    };
    let builder = Client::builder().redirect(redirect::Policy::custom(within_origin));
    let client = build(builder, route).await?;
    Ok(clients.entry(key).or_insert(client).clone())
}

async fn build(builder: ClientBuilder, route: Route) -> Result<Client> {
    let mut builder = builder
        .user_agent(concat!("signalbox/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10));
    let finish = move || {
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
    };
    tokio::task::spawn_blocking(finish).await.map_err(Error::internal)?.map_err(|why| {
        Error::new(ErrorCode::Unreachable, format!("Could not set up HTTP: {}.", root_cause(&why)))
            .hint("Check the proxy variables, and that the system has its CA certificates.")
    })
}

/// The innermost cause of an error, in words for a person.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    let cause = causes.last().unwrap_or(error).to_string();
    cause.split(" (os error").next().unwrap_or_default().to_owned()
}

/// A response's body. It stops reading once it has more than `limit` bytes.
pub async fn body_up_to(mut response: Response, limit: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_public_page_goes_through_the_proxy_and_a_private_one_does_not() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let variables = |name: &str| (name == "http_proxy").then(|| format!("http://{address}"));
        let proxy = Proxy::from_variables(&variables);
        let url = Url::parse(&format!("http://shop.test:{}/cart", address.port())).unwrap();

        // The listener plays both parts: only a proxy is sent the whole URL.
        for (is_private, target) in [(false, url.as_str()), (true, "/cart")] {
            let client = pinned_client(&url, &[address], is_private, proxy.as_ref()).await.unwrap();
            let first_line = async {
                let connection = BufReader::new(listener.accept().await.unwrap().0);
                connection.lines().next_line().await.unwrap().unwrap()
            };
            let (_, line) = tokio::join!(client.get(url.clone()).send(), first_line);
            assert_eq!(line, format!("GET {target} HTTP/1.1"));
        }
    }
}
