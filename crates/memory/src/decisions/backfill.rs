//! Turns from before Forge was there. They may be out of date, so each finding is only a dated candidate.

use std::collections::{BTreeMap, HashSet};

use forge_base::{secrets, time};
use forge_store::Store;
use jiff::Timestamp;

use crate::decisions::candidates::Candidate;
use crate::decisions::effect::EffectKind;
use crate::decisions::error::Result;
use crate::decisions::extract::{Proposal, built_in};
use crate::decisions::letters::letters;
use crate::decisions::memos::{Channel, Said};
use crate::decisions::surface::trust::Trust;
use crate::decisions::texts::{self};
use crate::decisions::{Evidence, Key, Model, place, transaction};

/// More than this would not get reviewed. The clearest and newest come first, and another run brings the next.
pub const MOST_BACKFILLED: usize = 500;
const DOUBT: &str = "it comes from an earlier conversation";

pub struct Backfill {
    caution: f32,
    /// Prompts that hooks captured, by conversation and text.
    captured: HashSet<u64>,
    /// The statements of every record and candidate, closed ones too, and of those that were found so far.
    known: HashSet<u64>,
    found: BTreeMap<(bool, Option<Timestamp>, usize), Proposal>,
    count: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Backfilled {
    pub candidates: usize,
    pub left_out: usize,
}

fn digest(scope: &str, text: &str) -> u64 {
    forge_language::hash(forge_language::hash(0, scope), &letters(text))
}

impl Backfill {
    pub fn start(store: &Store) -> Result<Self> {
        let (_, backfill) = store.read_with(|snapshot, memos| {
            let turns = memos.newest::<Said>(usize::MAX)?;
            let prompts = turns.into_iter().filter(|memo| memo.body.channel == Channel::Hook);
            let model = Model::read(snapshot, store.project());
            let candidates = Candidate::recent(memos, usize::MAX)?;
            let records = model.all().chain(candidates.iter().map(|candidate| &candidate.record));
            Ok(Self {
                caution: Trust::read(memos)?.caution(),
                captured: prompts.map(|memo| digest(&memo.body.conversation, &memo.body.text)).collect(),
                known: records.map(|record| digest("", record.statement())).collect(),
                found: BTreeMap::new(),
                count: 0,
            })
        })?;
        Ok(backfill)
    }

    /// Whether a turn that no hook saw may well hold something lasting.
    pub fn is_worth_a_look(&self, conversation: &str, text: &str, previous: Option<&str>) -> bool {
        texts::check_text(text).is_ok()
            && !self.captured.contains(&digest(conversation, &texts::ends(text)))
            && forge_reading::classifier::read(text, previous, self.caution).is_likely
    }

    /// Reads one of the user's turns. It takes no lock.
    pub fn hear(&mut self, conversation: &str, said: Option<Timestamp>, text: &str, previous: Option<&str>) {
        let text = secrets::redacted(text);
        if texts::check_text(&text).is_err() || self.captured.contains(&digest(conversation, &texts::ends(&text))) {
            return;
        }
        for finding in
            forge_reading::classifier::read(&text, previous.map(secrets::redacted).as_deref(), self.caution).findings
        {
            if self.known.insert(digest("", &finding.statement)) {
                let mut proposal = built_in::proposal(&finding, Evidence::UserWords).doubted(DOUBT);
                proposal.record.add(Key::Created, said.map(time::format));
                // What it gave up back then says nothing of the records there are now.
                proposal.correction = None;
                self.count += 1;
                self.found.insert((finding.is_clear, said, self.count), proposal);
            }
            if self.found.len() > MOST_BACKFILLED {
                self.found.pop_first();
            }
        }
    }

    pub fn finish(self, store: &Store, dry_run: bool) -> Result<Backfilled> {
        let left_out = self.count - self.found.len();
        let mut found: Vec<_> = self.found.into_iter().collect();
        found.sort_by_key(|((_, said, order), _)| (*said, *order));
        let hold_all = |tx: &mut transaction::Transaction<'_>| {
            found.iter().try_for_each(|(_, proposal)| place::place(tx, proposal.clone()))
        };
        let ((), outcome) = if dry_run {
            transaction::rehearse(store, hold_all)
        } else {
            transaction::run(store, "import transcripts", hold_all)
        }?;
        Ok(Backfilled { candidates: outcome.of(EffectKind::Held).count(), left_out })
    }
}
