//! The one way to call a provider: each request is counted before it is sent, and a failing provider gets a rest.

use std::cell::OnceCell;
use std::path::Path;
use std::time::Duration;

use forge_models::providers::{Cause, Client, Completion, Failure, Request, Settings};
use forge_store::Store;
use jiff::Timestamp;
use serde_json::Value;

use crate::consult::{Error, Ledger, Provider, Spent, Trouble};

/// It doubles with each failure in a row.
const FIRST_REST: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_secs(3600);

/// Which rests a caller keeps to. All keep to one that the provider asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    /// The user asked for this very call.
    None,
    /// Someone waits. A wrong key may be mended by now, and fails fast if not.
    Some,
    /// Nobody waits.
    Full,
}

pub(crate) struct Meter<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) store: &'a Store,
    home: &'a Path,
    patience: Patience,
    /// Loading the certificates is put off until there is something to ask.
    client: OnceCell<Result<Client, Failure>>,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(
        provider: &'a Provider,
        settings: &'a Settings,
        store: &'a Store,
        patience: Patience,
    ) -> Result<Self, Error> {
        let home = provider.home.as_deref().ok_or(Error::NoHome)?;
        Ok(Self { settings, store, home, patience, client: OnceCell::new() })
    }

    /// Fails if a call would be refused now.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.admit(&Ledger::read(self.home)?, self.store.now())
    }

    pub(crate) fn ask(&self, request: Request<'_>) -> Result<Value, Error> {
        let client = self.client.get_or_init(|| Client::new(self.settings.clone())).as_ref().map_err(Failure::clone)?;
        let began = self.store.now();
        self.count_request(began)?;
        let answer = client.complete_while(request, &|| self.count_request(began).is_ok());
        // The answer is paid for, and the request is counted, so a failure to add its tokens must not lose it.
        let _ = Ledger::update(self.home, began, |ledger| {
            self.note(ledger, began, &answer);
            Ok(())
        });
        Ok(answer?.json)
    }

    fn count_request(&self, now: Timestamp) -> Result<(), Error> {
        Ledger::update(self.home, now, |ledger| {
            self.admit(ledger, now)?;
            ledger.today_mut(now).calls += 1;
            Ok(())
        })
    }

    fn admit(&self, ledger: &Ledger, now: Timestamp) -> Result<(), Error> {
        if ledger.today(now).calls >= self.settings.daily_calls.into() {
            return Err(Error::Capped(self.settings.daily_calls));
        }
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
        Err(Error::Resting { until, is_asked_for: trouble.asked_until > now, cause: trouble.message.clone() })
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
            let (input_tokens, output_tokens) = (usage.input_tokens, usage.output_tokens);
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
        let time = self.store.now();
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
