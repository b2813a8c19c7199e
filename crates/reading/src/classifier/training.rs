//! What the trainer in `examples/train` shares with the classifier.

use forge_language::hash;

use crate::classifier::turn::Turn;
use crate::classifier::{Passage, passages};

pub use crate::classifier::features::{Features, Window, word_feature};
pub use crate::classifier::model::{Model, Thresholds};
pub use crate::classifier::odds::{LABELS, Label};
pub use crate::classifier::read::read_with;

/// Turns that between them reach every kind of feature.
const PROBES: &[(&str, Option<&str>)] = &[
    (
        "ok so we're going with PostgreSQL, but I'm not sure about the cache; fix src/db.rs first. Why 3 of `these`?",
        None,
    ),
    (
        "Rules:\n- Never log \"any personal data\" anywhere\n- max_size is 1,000 MB\n```\ncode\n```\nThanks... I think",
        None,
    ),
    ("yes, the second one", Some("I ran the tests. Should the project use Redis, or something simpler?")),
    ("Wir nehmen z.B. Größe 5, aber das ist noch offen. 数据库可能用 MySQL，不过缓存还没有定下来。", None),
];

pub fn features(text: &str, previous: Option<&str>) -> Features {
    Features::of(&Turn::parse(text), previous.map(Turn::parse).as_ref())
}

pub fn passages_with(model: Model<'_>, text: &str) -> Vec<Passage> {
    passages::all(model, text)
}

/// Changes whenever the feature code or its word list does, and so tells when a model is out of date.
pub fn fingerprint() -> u64 {
    let lines = crate::classifier::cues::SOURCE.lines().filter(|line| !line.starts_with('#'));
    PROBES.iter().fold(lines.fold(0, hash), |state, (text, previous)| {
        let Features { bags, windows } = features(text, *previous);
        let parts: Vec<_> = windows.iter().map(|window| &window.parts).collect();
        hash(state, &format!("{bags:?}{parts:.4?}"))
    })
}
