//! The one way to call a provider: each request is counted before it is sent, and a failing provider gets a rest.

use std::cell::OnceCell;
use std::path::Path;
use std::time::Duration;

use forge_base::Problem;
use jiff::Timestamp;
use serde_json::Value;

use crate::providers::{Cause, Client, Completion, Failure, Ledger, Provider, Request, Settings, Spent, Trouble};

/// It doubles with each failure in a row.
const FIRST_REST: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_secs(3600);

/// Which rests a caller keeps to. All keep to one that the provider asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// The user asked for this very call.
    None,
    /// Someone waits. A wrong key may be mended by now, and fails fast if not.
    Some,
    /// Nobody waits.
    Full,
}

pub struct CallError {
    pub problem: Problem,
    pub blame: Blame,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// Another request may well succeed.
    Request,
    /// It may be this request's doing, and may have been paid for.
    Unclear,
    /// Any other request would fail too.
    Provider,
}

impl CallError {
    /// For an answer that fits its schema, and still makes no sense.
    pub fn unusable(reason: &str) -> Self {
        let problem = Problem::new(format!("the provider's answer cannot be used: {reason}"))
            .with_hint("another model may do better; FORGE_QUALITY_MODEL chooses it");
        Self { problem, blame: Blame::Request }
    }
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        let blame = match failure.cause {
            cause if cause.is_about_the_request() => Blame::Request,
            Cause::Timeout | Cause::Rejected => Blame::Unclear,
            _ => Blame::Provider,
        };
        Self { problem: failure.into(), blame }
    }
}

/// Fails if today's calls are used up.
pub fn check_cap(ledger: &Ledger, settings: &Settings, now: Timestamp) -> Result<(), Problem> {
    if ledger.today(now).calls < settings.daily_calls.into() {
        return Ok(());
    }
    Err(Problem::new(format!("the cap of {} calls to the provider is reached for today", settings.daily_calls))
        .with_hint("the count starts again at midnight UTC; FORGE_LLM_DAILY_CALLS raises the cap"))
}

pub struct Meter<'a> {
    pub settings: &'a Settings,
    home: &'a Path,
    clock: &'a dyn Fn() -> Timestamp,
    patience: Patience,
    /// Loading the certificates is put off until there is something to ask.
    client: OnceCell<Result<Client, Failure>>,
}

impl<'a> Meter<'a> {
    /// `None` if no provider is on.
    pub fn new(
        provider: &'a Provider,
        clock: &'a dyn Fn() -> Timestamp,
        patience: Patience,
    ) -> Option<Result<Self, Problem>> {
        let no_home = || {
            Problem::new("no call is made, because there is no home directory to count calls in")
                .with_hint("set FORGE_HOME")
        };
        Some(provider.settings()?.and_then(|settings| {
            let home = provider.home.as_deref().ok_or_else(no_home)?;
            Ok(Self { settings, home, clock, patience, client: OnceCell::new() })
        }))
    }

    /// Fails if a call would be refused now.
    pub fn check(&self) -> Result<(), Problem> {
        self.admit(&Ledger::read(self.home)?, (self.clock)())
    }

    pub fn ask(&self, request: Request<'_>) -> Result<Value, CallError> {
        let client = self.client.get_or_init(|| Client::new(self.settings.clone())).as_ref().map_err(Failure::clone)?;
        let began = (self.clock)();
        self.count_request(began).map_err(|problem| CallError { problem, blame: Blame::Provider })?;
        let answer = client.complete_while(request, &|| self.count_request(began).is_ok());
        // The answer is paid for, and the request is counted, so a failure to add its tokens must not lose it.
        let _ = Ledger::update(self.home, began, |ledger| {
            self.note(ledger, began, &answer);
            Ok(())
        });
        Ok(answer?.json)
    }

    fn count_request(&self, now: Timestamp) -> Result<(), Problem> {
        Ledger::update(self.home, now, |ledger| {
            self.admit(ledger, now)?;
            ledger.today_mut(now).calls += 1;
            Ok(())
        })
    }

    fn admit(&self, ledger: &Ledger, now: Timestamp) -> Result<(), Problem> {
        check_cap(ledger, self.settings, now)?;
        let Some(trouble) = ledger.trouble.as_ref().filter(|trouble| trouble.address == self.settings.base_url) else {
            return Ok(());
        };
        let until = match self.patience {
            Patience::Full => trouble.until,
            Patience::Some if trouble.is_temporary => trouble.until,
            Patience::Some | Patience::None => trouble.asked_until,
        };
        if until <= now {
            return Ok(());
        }
        let hint = match trouble.asked_until > now {
            true => "it asked for that wait itself",
            false => "`forge review` tries again at once",
        };
        let message = format!("the provider is left alone until {until:.0}, after this: {}", trouble.message);
        Err(Problem::new(message).with_hint(hint))
    }

    fn note(&self, ledger: &mut Ledger, began: Timestamp, answer: &Result<Completion, Failure>) {
        let (usage, failed) = match answer {
            Ok(completion) => (completion.usage, completion.attempts - 1),
            Err(failure) => (failure.usage, failure.attempts),
        };
        let today = ledger.today_mut(began);
        if answer.as_ref().is_err_and(|failure| failure.cause == Cause::Unreachable) {
            // A night without a network must not use up the morning's calls.
            today.calls = today.calls.saturating_sub(failed.into());
        } else {
            let input_tokens = usage.input_tokens;
            let output_tokens = usage.output_tokens;
            today.add(Spent { calls: 0, failed: failed.into(), input_tokens, output_tokens });
        }
        let streak = ledger.trouble.as_ref().map_or(0, |trouble| trouble.streak);
        ledger.trouble = answer.as_ref().err().map(|failure| self.trouble(failure, streak));
    }

    fn trouble(&self, failure: &Failure, streak: u32) -> Trouble {
        let asked_for = failure.retry_after.unwrap_or_default();
        let rest = match failure.cause.is_about_the_request() {
            true => Duration::ZERO,
            false => FIRST_REST.saturating_mul(2u32.saturating_pow(streak)).min(LONGEST_REST),
        };
        let time = (self.clock)();
        Trouble {
            message: failure.to_string(),
            time,
            address: self.settings.base_url.clone(),
            until: time + rest.max(asked_for),
            asked_until: time + asked_for,
            is_temporary: failure.cause.is_temporary(),
            streak: streak.saturating_add(1),
        }
    }
}
