//! A request to a provider: which address, and which headers.

use model::{Api, Error, ErrorCode, Result};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder};
use url::Url;

use crate::spec::Quirk;
use crate::{BaseUrl, Provider};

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

    /// Builds a request. `chat` fills `{chat}` in headers, by which gateways send a chat to the
    /// server that cached it.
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
        Ok(net::client(&url, self.proxy.as_ref()).await?.request(method, url).headers(map))
    }
}
