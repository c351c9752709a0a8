//! What is left of an account's requests at one forge, which its other tools share.

use std::collections::HashMap;

use model::{Error, ErrorCode, Millis, Result, now};
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use crate::Urgency;

/// The share of each limit that polling leaves alone.
const RESERVE_PERCENT: i64 = 40;
/// How long to wait after a refusal that names no time.
const DEFAULT_WAIT: Millis = 60_000;

/// Until when each of a forge's limits holds requests back, and which requests.
#[derive(Default)]
pub struct RateLimit(Mutex<HashMap<&'static str, (Millis, Urgency)>>);

impl RateLimit {
    /// Fails if a request against the limit called `resource` must wait.
    pub(crate) fn admit(&self, resource: &str, urgency: Urgency) -> Result<()> {
        let Some(&(until, held)) = self.0.lock().get(resource) else { return Ok(()) };
        let wait = until - now();
        if wait <= 0 || urgency > held {
            return Ok(());
        }
        let message = match held {
            Urgency::Asked => "The forge's rate limit is used up.",
            Urgency::Background => {
                "The rest of the forge's rate limit is kept for what you ask for."
            }
        };
        let minutes = wait.unsigned_abs().div_ceil(60_000);
        Err(Error::new(ErrorCode::RateLimited, message)
            .hint(format!("It is renewed in {minutes} min.")))
    }

    /// Takes in an answer's headers. True if the answer is a refusal for the limit's sake.
    pub(crate) fn note(
        &self,
        resource: &'static str,
        status: StatusCode,
        headers: &HeaderMap,
    ) -> bool {
        let number = |name: &str| {
            let value = headers.get(format!("x-{name}")).or_else(|| headers.get(name))?;
            value.to_str().ok()?.parse::<i64>().ok()
        };
        let (left, retry) = (number("ratelimit-remaining"), number("retry-after"));
        let is_refused = status == StatusCode::TOO_MANY_REQUESTS
            || status == StatusCode::FORBIDDEN && (left == Some(0) || retry.is_some());
        let reset = number("ratelimit-reset").map(|seconds| seconds.saturating_mul(1000));
        let reset = reset.filter(|at| *at > now()).unwrap_or(now() + DEFAULT_WAIT);
        let is_low = left.zip(number("ratelimit-limit")).is_some_and(|(left, all)| {
            left.saturating_mul(100) <= all.saturating_mul(RESERVE_PERCENT)
        });

        let mut holds = self.0.lock();
        if is_refused || left == Some(0) {
            let until = retry.map_or(reset, |seconds| now() + seconds.clamp(1, 3600) * 1000);
            holds.insert(resource, (until, Urgency::Asked));
        } else if is_low {
            holds.insert(resource, (reset, Urgency::Background));
        } else {
            holds.remove(resource);
        }
        is_refused
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polling_stops_at_the_reserve_and_everything_at_the_limit() {
        let limit = RateLimit::default();
        for (left, admitted) in [("41", [true, true]), ("40", [false, true]), ("0", [false, false])]
        {
            let headers = [("ratelimit-limit", "100"), ("ratelimit-remaining", left)];
            let headers = headers.map(|(name, it)| (name.parse().unwrap(), it.parse().unwrap()));
            limit.note("core", StatusCode::OK, &HeaderMap::from_iter(headers));
            let urgencies = [Urgency::Background, Urgency::Asked];
            assert_eq!(urgencies.map(|it| limit.admit("core", it).is_ok()), admitted, "{left}");
        }
        assert!(limit.admit("graphql", Urgency::Background).is_ok());
    }
}
