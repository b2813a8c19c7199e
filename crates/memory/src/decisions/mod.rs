//! What a project decided, required, ruled out and left open, and the pipeline that keeps it.
//!
//! `remember` checks an agent's items and `extract` takes the built-in reader's findings. Both give proposals. `place` puts each into the `model`, `propagate` follows its
//! consequences, and `surface` picks what is worth saying. All of a turn's changes are one operation of the store.

mod accept;
mod add;
pub mod adoption;
mod announce;
mod backfill;
mod candidates;
mod code;
mod conversation;
mod correct;
mod edit;
mod effect;
mod error;
mod exchange;
mod extract;
mod find;
mod gist;
mod goal;
mod heard;
mod history;
mod hooks;
mod import;

mod letters;
mod memos;
mod model;
mod notice;
mod place;
mod propagate;
mod purge;
mod queue;
mod remember;
mod spec;
mod surface;
mod texts;
mod transaction;
mod turn;
mod upkeep;
mod uses;
mod validate;
mod verbs;
mod version;
mod waiting;
mod words;

pub use add::{AddAs, Addition, add};
pub use announce::take_announcements;
pub use backfill::{Backfill, Backfilled, MOST_BACKFILLED};
pub use candidates::{Candidate, Fate};
pub use code::RelatedCode;
pub use conversation::Conversation;
pub use edit::{Edit, MAX_CHECKS, project_path};
pub use effect::{Effect, EffectKind, Outcome, noun};
pub use error::{Error, Result};
pub use exchange::{Exchanges, LastExchange, Whose};
pub use heard::{Heard, Taking, catch_up};
pub use history::{Event, last_turn};
pub use hooks::{
    CONTEXT_BYTES, Listener, Picked, PromptContext, REMINDER, Reminder, Told, forget_reminders, is_answered,
    take_undelivered,
};
pub use import::{
    Archived, GZOO_IMPORT, Imported, Remainder, Rows, Session, Table, gzoo_offer, hide_gzoo_store, import_gzoo,
    mark_gzoo_imported,
};
pub use model::documents;

pub use memos::{Channel, Extractor, Provenance, Said, Speaker, Step, confidence_word, new_id};
pub use model::ladder::{Commitment, DEPENDENTS_TO_LOCK, Evidence};
pub use model::merge::{merge_without_loss, resolve_conflicts};
pub use model::record::{Key, Kind, Record, Severity, State};
pub use model::stale::is_missing;
pub use model::tally::Tally;
pub use model::{FOLDERS, Model, is_model_path};
pub use notice::{Notice, Priority, Topic};
pub use propagate::tensions::{compare_arrivals, count_unseen_clashes, scan};
pub use purge::words_behind;
pub use queue::{
    Backlog, Lease, MAX_TRIES, Pick, Setback, apply_reading, lease_turn, may_have_queue, put_back, related_records,
};
pub use remember::{Item, ItemFields, ItemState, MAX_ITEMS, REQUIRED_FIELDS, Remembered, remember, waived};
pub use spec::{
    Drafted, Drift, Paragraph, Progress, Prose, SECTION_PREFIX, SPEC_PATH, Section, Spec, Subject, approve_sections,
    draft_spec,
};
pub use surface::trust::{EXPECTED_ACCURACY, FULL_BUDGET, Trust, VERDICTS_COUNTED, Verdict};
pub use texts::{MAX_TURN_BYTES, check_text};
pub use transaction::Seen;
pub use turn::{Caller, Turn, TurnResult, take_turn};
pub use upkeep::{Upkeep, keep, keep_one, unkeep};
pub use uses::{Use, UseKind};
pub use validate::witness::Agent;
pub use verbs::{
    Approver, Closing, approve, edit, end_conversation, find_editable, reinstate, reopen, resolve, resolve_all, retire,
};
pub use version::Named;
pub use waiting::Waiting;
