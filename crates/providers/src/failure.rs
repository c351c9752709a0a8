//! Turns whatever went wrong into a sentence, a next step, and whether to try again.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use model::{Error, ErrorCode};
use regex::Regex;
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use serde_json::Value;
use url::Url;

use crate::Provider;
use crate::wire::{list, text};
use net::{body_up_to, is_loopback, root_cause};

pub(crate) const MAX_REPORT_BYTES: usize = 64 << 10;

pub(crate) struct Failure {
    pub error: Error,
    pub remedy: Remedy,
}

/// What could make a failed request succeed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Remedy {
    None,
    /// Retry later, after the wait that the provider asked for, if any.
    Wait(Option<Duration>),
    /// Connect again: nothing answered, which waiting seldom cures.
    Reconnect,
    LowerCap(u32),
    Alternate,
    DropImages,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, remedy: Remedy::None }
    }
}

macro_rules! wording {
    ($($name:ident = $pattern:literal;)*) => {$(
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?i)", $pattern)).expect("a valid pattern"));
    )*};
}

wording! {
    OVERFLOW = "prompt is too long|exceeds? (the )?(available )?context|exceed_context|maximum context length|context.(length|window).exceeded|input token count.*exceeds|maximum prompt length|reduce the length|greater than the context length|exceeded model token limit";
    RATE_LIMIT = "rate.?limit|too many requests|tokens per min";
    CREDIT = "insufficient.(quota|credit|balance|funds)|credit balance|billing.(hard|error|not)|out of credit|more credits";
    AFFORDABLE = "can only afford ([0-9]+)";
    BAD_KEY = "authentication_error|invalid.api.key|api.key.(not.valid|invalid)";
    ALTERNATE = "must alternate|role 'user' after role 'tool'|successive user";
    NO_IMAGES = "(image|vision|multi.?modal).*(not supported|only supported|unsupported)|(not support|support for|that support|not a|unknown variant).{0,20}(image|vision|multi.?modal)";
}

/// What a provider said of an error, in a body or in an event.
struct Report<'a> {
    status: Option<u16>,
    /// The message, for the person.
    words: String,
    /// The whole report with its types and codes, for matching.
    whole: String,
    error: &'a Value,
}

impl Provider {
    /// The failure for an HTTP status other than success.
    pub(crate) async fn refusal(&self, response: Response) -> Failure {
        let (status, url, headers) =
            (response.status(), response.url().clone(), response.headers().clone());
        if status.is_redirection() {
            let to = headers.get("location").and_then(|to| to.to_str().ok()).unwrap_or("elsewhere");
            let message = format!("{} redirects to {}.", self.name, self.quote(to));
            return Error::new(ErrorCode::Provider, message)
                .hint("Put the final address in its base_url.")
                .into();
        }
        let reading =
            tokio::time::timeout(Duration::from_secs(10), body_up_to(response, MAX_REPORT_BYTES));
        let body = reading.await.ok().and_then(Result::ok).unwrap_or_default();
        let body =
            serde_json::from_slice(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into());
        let mut failure = self.reported(Some(status.as_u16()), &body, &url);
        let asked = retry_after(&headers);
        let should_retry = headers.get("x-should-retry").and_then(|value| value.to_str().ok());
        failure.remedy = match (failure.remedy, should_retry) {
            (Remedy::Wait(_), Some("false")) => Remedy::None,
            (Remedy::None, Some("true")) => Remedy::Wait(asked),
            (Remedy::Wait(in_body), _) => Remedy::Wait(asked.or(in_body)),
            (remedy, _) => remedy,
        };
        failure
    }

    /// The failure for an error that the provider reported. `status` is None for one inside a
    /// successful response.
    pub(crate) fn reported(&self, status: Option<u16>, body: &Value, url: &Url) -> Failure {
        let Report { status, words, whole, error } = Report::read(status, body);
        let name = &self.name;
        let says = |wording: &Regex| wording.is_match(&whole);
        let later = Remedy::Wait(retry_delay(error));
        let (code, what, hint, remedy) = if status == Some(402) || says(&CREDIT) {
            let affordable = AFFORDABLE.captures(&whole).and_then(|found| found[1].parse().ok());
            (
                ErrorCode::Credit,
                format!("The account at {name} does not have enough credit"),
                "Add credit there, or choose another model.".to_owned(),
                affordable.map_or(Remedy::None, Remedy::LowerCap),
            )
        } else if status == Some(429) || (status != Some(413) && says(&RATE_LIMIT)) {
            let hint = "Wait a little and retry, or choose another model.".to_owned();
            (
                ErrorCode::RateLimited,
                format!("{name} is limiting the rate of requests"),
                hint,
                later,
            )
        } else if status == Some(413) || says(&OVERFLOW) {
            let hint = match is_loopback(url) {
                true => "Give the server a larger context, or start a new chat.",
                false => "Start a new chat, or choose a model with a larger context.",
            };
            let what = "The conversation does not fit the model's context".to_owned();
            (ErrorCode::Overflow, what, hint.to_owned(), Remedy::None)
        } else if matches!(status, Some(401 | 403)) || says(&BAD_KEY) {
            let what = match self.key {
                Ok(Some(_)) => format!("{name} refused the API key"),
                _ => format!("{name} wants an API key"),
            };
            (ErrorCode::Auth, what, self.how_to_add_a_key(), Remedy::None)
        } else if matches!(status, Some(404 | 405)) {
            let what = format!("{name} has no such model, or nothing at {}", address(url));
            let hint =
                "Check the model's name, and that base_url ends in its version, such as /v1.";
            let remedy = if says(&NO_IMAGES) { Remedy::DropImages } else { Remedy::None };
            (ErrorCode::Provider, what, hint.to_owned(), remedy)
        } else {
            // The model wrote a bad call, and may well write a good one next time.
            let passing = whole.contains("tool_use_failed")
                || status.is_none_or(|status| matches!(status, 408 | 409 | 500..));
            let remedy = match () {
                () if says(&ALTERNATE) => Remedy::Alternate,
                () if says(&NO_IMAGES) => Remedy::DropImages,
                () if passing => later,
                () => Remedy::None,
            };
            let (verb, hint) = match passing {
                true => ("failed to answer", "Retry in a moment, or choose another model."),
                false => (
                    "refused the request",
                    "Choose another model, or check this provider's settings.",
                ),
            };
            (ErrorCode::Provider, format!("{name} {verb}"), hint.to_owned(), remedy)
        };
        let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        let message = match self.quote(&words).trim_end_matches('.') {
            "" => format!("{what}{status}."),
            words => format!("{what}{status}: {words}."),
        };
        Failure { error: Error::new(code, message).hint(hint), remedy }
    }

    pub(crate) fn unreachable(&self, url: &Url, cause: &reqwest::Error) -> Failure {
        let (why, remedy) = match cause {
            _ if cause.is_timeout() => ("it did not answer in time".to_owned(), Remedy::None),
            _ if cause.is_connect() => (root_cause(cause), Remedy::Reconnect),
            _ => (root_cause(cause), Remedy::Wait(None)),
        };
        let hint = match is_loopback(url) {
            true => "Start the server, or fix its address in Settings → Models.",
            false => "Check the network, any proxy, and its address in Settings → Models.",
        };
        let place = url.origin().ascii_serialization();
        let message = format!("Could not reach {} at {place}: {why}.", self.name);
        Failure { error: Error::new(ErrorCode::Unreachable, message).hint(hint), remedy }
    }

    /// The failure for a reply that ended early. `what` completes "The reply from X …".
    pub(crate) fn broke_off(&self, what: &str) -> Failure {
        let error =
            Error::new(ErrorCode::Unreachable, format!("The reply from {} {what}.", self.name));
        Failure { error: error.hint("Retry, or choose another model."), remedy: Remedy::Wait(None) }
    }

    pub(crate) fn wrong_protocol(&self, url: &Url) -> Error {
        let message = format!(
            "What {} answers at {} is not the protocol that was expected.",
            self.name,
            address(url)
        );
        Error::new(ErrorCode::Provider, message)
            .hint("Check its api, and that base_url ends in its version, such as /v1.")
    }

    /// A provider's message as one short line, without the key or what filled its headers: some
    /// servers repeat what they refused, and errors are stored.
    fn quote(&self, words: &str) -> String {
        const MAX_QUOTE_LENGTH: usize = 400;
        let key =
            self.key.as_ref().ok().and_then(Option::as_ref).map(|key| key.expose().to_owned());
        // A stand-in such as "x" or "none" is no secret, and hiding it would garble the sentence.
        let secrets =
            key.into_iter().chain(self.header_secrets()).filter(|secret| secret.len() > 5);
        let words = secrets.fold(words.to_owned(), |words, secret| words.replace(&secret, "[key]"));
        let words = words
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty());
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_QUOTE_LENGTH) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

impl<'a> Report<'a> {
    fn read(status: Option<u16>, body: &'a Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
        let inner = [&error["code"], &error["status_code"], &error["status"]].into_iter();
        let inner =
            inner.filter_map(|code| StatusCode::from_u16(code.as_u64()?.try_into().ok()?).ok());
        let by_type = (error["type"] == "invalid_request_error").then_some(400);
        let status =
            status.or(inner.map(u16::from).find(|code| (400..600).contains(code))).or(by_type);
        let labels = [&error["type"], &error["code"], &error["status"], &error["metadata"]["raw"]];
        let words = words_in(error);
        Self { status, whole: format!("{words} {}", labels.map(text).join(" ")), words, error }
    }
}

/// The sentence in an error of any shape, even one wrapped in another. Markup and JSON are none.
fn words_in(error: &Value) -> String {
    match error {
        Value::String(words) if words.trim_start().starts_with(['{', '[', '<']) => {
            serde_json::from_str(words).map(|inner| words_in(&inner)).unwrap_or_default()
        }
        Value::String(words) => words.clone(),
        Value::Array(errors) => errors.first().map(words_in).unwrap_or_default(),
        Value::Object(_) => {
            let places = [
                &error["metadata"]["raw"],
                &error["message"],
                &error["error"],
                &error["detail"],
                &error["msg"],
            ];
            places.into_iter().map(words_in).find(|words| !words.is_empty()).unwrap_or_default()
        }
        _ => String::new(),
    }
}

fn address(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let by_date = |date| {
        Some(
            httpdate::parse_http_date(date)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    let in_millis = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    in_millis.or_else(|| {
        header("retry-after").and_then(|value| seconds(value).or_else(|| by_date(value)))
    })
}

/// The wait that an error's body asks for, which is where Gemini puts it.
fn retry_delay(error: &Value) -> Option<Duration> {
    list(&error["details"])
        .iter()
        .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}
