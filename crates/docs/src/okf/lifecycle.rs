//! What OKF v0.2 says about how far a concept can be relied on.

use forge_base::budget;
use forge_base::time;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::okf::fields::{self, Fields};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Trust {
    Unverified,
    MachineConfirmed,
    HumanReviewed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lifecycle {
    pub trust: Trust,
    /// `draft`, `stable` or `deprecated`, unless the author wrote something else.
    pub status: String,
    stale_after: Option<String>,
}

impl Lifecycle {
    pub(crate) fn of(fields: &Fields) -> Self {
        let verifiers: Vec<&str> = fields.get("verified").map_or(&[][..], as_list).iter().filter_map(actor).collect();
        let trust = match verifiers.as_slice() {
            [] => Trust::Unverified,
            all if all.iter().any(|by| by.starts_with("human:")) => Trust::HumanReviewed,
            _ => Trust::MachineConfirmed,
        };
        let status = budget::line(fields::text(fields, "status").unwrap_or("stable"), 40);
        Self { trust, status, stale_after: fields::text(fields, "stale_after").map(str::to_owned) }
    }

    /// The status, unless it is the default.
    pub fn notable_status(&self) -> Option<&str> {
        Some(self.status.as_str()).filter(|status| *status != "stable")
    }

    /// The name of the trust level, unless it is the default.
    pub fn notable_trust(&self) -> Option<&'static str> {
        (self.trust != Trust::Unverified).then(|| self.trust.into())
    }

    pub fn is_stale(&self, now: Timestamp) -> bool {
        self.stale_after.as_deref().and_then(time::parse).is_some_and(|limit| now >= limit)
    }
}

/// A lone value counts as a list of one.
pub(crate) fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Who an entry of `generated` or `verified` names.
pub(crate) fn actor(entry: &Value) -> Option<&str> {
    fields::text(entry.as_object()?, "by")
}
