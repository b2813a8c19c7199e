//! A wrong clock deletes nothing.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use forge_store::{Durability, MemoBody, NewMemo, Options, Store};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::open_with;

#[derive(Serialize, Deserialize)]
struct Said {}

impl MemoBody for Said {
    const KIND: &'static str = "said";
}

fn on_day(root: &Path, day: i64) -> Store {
    let now = Timestamp::from_second(2_000_000_000).unwrap() + SignedDuration::from_hours(24 * day);
    open_with(root, Options { clock: Arc::new(move || now), ..Options::default() })
}

fn say(root: &Path, day: i64, key: &str) {
    let memo = NewMemo::new(key, &Said {}).lasting(Duration::from_secs(30 * 24 * 3600));
    on_day(root, day)
        .remember(Durability::Crash, |_, new| {
            new.push(memo);
            Ok(())
        })
        .unwrap();
}

fn is_kept(root: &Path, day: i64, key: &str) -> bool {
    on_day(root, day).read_with(|_, memos| memos.last_with_key::<Said>(key)).unwrap().1.is_some()
}

#[test]
fn a_jump_either_way_loses_no_memo_and_time_that_really_passes_does() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    say(root, 0, "today");
    say(root, -400, "behind");
    say(root, 365, "ahead");
    say(root, 1, "tomorrow");
    assert!(["today", "behind", "ahead"].iter().all(|key| is_kept(root, 1, key)));

    (40..46).for_each(|day| say(root, day, "later"));
    assert!(!is_kept(root, 1, "today"));
}
