//! What is worth an interruption, and how urgently.

use serde::{Deserialize, Serialize};

use crate::decisions::words::words;

words! {
    pub enum Priority {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

words! {
    pub enum Topic {
        Promotion = "promotion_suggestion",
        Escalation = "escalation",
        Tension = "tension_detected",
        Locked = "locked_notification",
    }
}

#[derive(Clone, Debug)]
pub struct Notice {
    pub topic: Topic,
    pub priority: Priority,
    /// The record that it is about.
    pub id: String,
    pub message: String,
}

/// A notice as its conversation remembers it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    pub topic: Topic,
    pub priority: Priority,
    pub id: String,
    pub turn: u32,
}
