//! A handoff for each branch. `memory.json` has the latest, and a memo of each one says whose it is.
//!
//! The file wins: it stands in for the memo that it came from, and a handoff that no memo knows is every branch's.

use forge_base::{json, time};
use forge_store::{Document, Draft, Memo, MemoBody, Memos, NewMemo, Project, ROOT, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::shelf::checkout::Checkout;
use crate::shelf::kinds::SESSION_FIELDS;
use crate::shelf::read::Shelf;
use crate::shelf::stored::Stored;

/// How far back other branches are looked for. This branch's own handoff is found however old it is.
const MEMOS_READ: usize = 500;
const SESSION: &str = "session";

/// The fields of `session` in `memory.json`.
pub(crate) type Session = Map<String, Value>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Handoff {
    /// Empty for one that was in the file with no memo, until a branch's first handoff took its place.
    pub branch: String,
    pub session: Session,
    worktree: String,
    /// When the shelf had last been reset. A later reset ends this handoff.
    reset: Option<String>,
}

impl MemoBody for Handoff {
    const KIND: &'static str = "handoff";
}

impl Handoff {
    pub fn text(&self, key: &str) -> &str {
        text(&self.session, key)
    }

    pub fn time(&self) -> Option<Timestamp> {
        updated(&self.session)
    }

    fn memo(&self) -> NewMemo {
        NewMemo::new(&key(&self.branch), self)
    }
}

/// A digest, since a purge does not reach keys.
fn key(branch: &str) -> String {
    format!("branch:{}", &blake3::hash(branch.as_bytes()).to_hex()[..16])
}

fn text<'a>(session: &'a Session, key: &str) -> &'a str {
    session.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn updated(session: &Session) -> Option<Timestamp> {
    time::parse(text(session, "updatedAt"))
}

fn has_words(session: &Session) -> bool {
    ["summary", "nextStep"].iter().any(|key| !text(session, key).trim().is_empty())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reset {}

impl MemoBody for Reset {
    const KIND: &'static str = "reset";
}

impl Reset {
    pub(crate) fn memo() -> NewMemo {
        NewMemo::new(Self::KIND, &Self {})
    }

    fn last(memos: Memos<'_>) -> Result<Option<String>> {
        Ok(memos.newest::<Self>(MEMOS_READ)?.into_iter().find(|memo| !memo.undone).map(|memo| time::format(memo.time)))
    }
}

/// What the journal knows of handoffs.
#[derive(Debug, Default)]
pub struct Journaled {
    /// Newest first.
    memos: Vec<Memo<Handoff>>,
    reset: Option<String>,
}

impl Journaled {
    pub fn read(memos: Memos<'_>, checkout: &Checkout) -> Result<Self> {
        let mut found = memos.newest::<Handoff>(MEMOS_READ)?;
        let is_own = |memo: &Memo<Handoff>| checkout.names().contains(&memo.body.branch);
        if found.len() == MEMOS_READ && !found.iter().any(|memo| is_own(memo) && !memo.undone) {
            for name in checkout.names() {
                found.extend(memos.with_key(&key(name))?);
            }
        }
        // Redaction or a purge may have changed the name, but not the key.
        let keys: Vec<String> = checkout.names().iter().map(|name| key(name)).collect();
        for memo in found.iter_mut().filter(|memo| keys.contains(&memo.key)) {
            checkout.branch().clone_into(&mut memo.body.branch);
        }
        Ok(Self { memos: found, reset: Reset::last(memos)? })
    }

    fn standing(&self) -> impl Iterator<Item = &Handoff> {
        self.memos.iter().filter(|memo| !memo.undone && memo.body.reset == self.reset).map(|memo| &memo.body)
    }

    /// The write that `file` came from, even if it was undone and restored, or edited by hand since.
    fn origin(&self, file: &Session) -> Option<&Handoff> {
        let all = || self.memos.iter().map(|memo| &memo.body).filter(|handoff| !handoff.branch.is_empty());
        let edited = || updated(file).and_then(|time| all().find(|handoff| handoff.time() == Some(time)));
        all().find(|handoff| handoff.session == *file).or_else(edited)
    }
}

/// Each branch's handoff, with the file's word taken over the journal's.
pub(crate) struct Handoffs<'a> {
    checkout: &'a Checkout,
    reset: Option<String>,
    /// One for each branch.
    latest: Vec<Handoff>,
    /// What the file says of a branch and the journal does not yet.
    amended: Option<Handoff>,
    /// The file's handoff, if no branch is known for it.
    unclaimed: Option<Session>,
}

impl<'a> Handoffs<'a> {
    pub(crate) fn new(journaled: &Journaled, file: Session, checkout: &'a Checkout) -> Self {
        let mut latest: Vec<Handoff> = Vec::new();
        for handoff in journaled.standing() {
            if latest.iter().all(|newer| newer.branch != handoff.branch) {
                latest.push(handoff.clone());
            }
        }
        let is_own = |handoff: &Handoff| handoff.branch == checkout.branch();
        let wrote_this_file = |handoff: &Handoff| !checkout.is_tracked || handoff.worktree == checkout.worktree();
        // A tracked file lags behind what was written on another branch or in another worktree.
        let lags_behind = |branch: &str| {
            let is_newer = |handoff: &Handoff| updated(&file).is_some_and(|time| handoff.time() > Some(time));
            let newer = latest.iter().find(|handoff| handoff.branch == branch && is_newer(handoff));
            checkout.is_tracked && newer.is_some_and(|newer| !is_own(newer) || !wrote_this_file(newer))
        };
        // What Git has kept of a deleted branch was merged into this one.
        let is_merged = |handoff: &Handoff| {
            checkout.is_tracked
                && !is_own(handoff)
                && !forge_store::Repository::is_detached(&handoff.branch)
                && !checkout.has_branch(&handoff.branch)
        };

        let (owner, is_unclaimed) = if file.is_empty() {
            let emptied = journaled.standing().find(|last| wrote_this_file(last));
            (emptied.filter(|last| !checkout.is_tracked || is_own(last)), false)
        } else {
            match journaled.origin(&file).filter(|origin| !is_merged(origin)) {
                Some(origin) if is_own(origin) && origin.session != file => (Some(origin), false),
                Some(origin) => (Some(origin).filter(|origin| !lags_behind(&origin.branch)), false),
                None => (None, !lags_behind(checkout.branch())),
            }
        };
        let reset = journaled.reset.clone();
        let amended = owner
            .map(|owner| Handoff { session: file.clone(), reset: reset.clone(), ..owner.clone() })
            .filter(|new| !latest.iter().any(|old| old.branch == new.branch && old.session == new.session));
        if let Some(amended) = &amended {
            latest.retain(|handoff| handoff.branch != amended.branch);
            latest.insert(0, amended.clone());
        }
        Self { checkout, reset, latest, amended, unclaimed: is_unclaimed.then_some(file) }
    }

    fn saved_here(&self) -> Option<&Handoff> {
        self.latest.iter().find(|handoff| handoff.branch == self.checkout.branch())
    }

    /// This branch's handoff; empty if it has none.
    pub(crate) fn own(&self) -> Session {
        self.unclaimed.as_ref().or(self.saved_here().map(|handoff| &handoff.session)).cloned().unwrap_or_default()
    }

    /// Journals this branch's new handoff, and before it whatever only the file held of another's.
    pub(crate) fn save(self, draft: &mut Draft<'_>, session: Session) {
        let branch = self.checkout.branch().to_owned();
        let worktree = self.checkout.worktree().to_owned();
        let may_be_anothers = self.saved_here().is_none() && !self.checkout.is_tracked;
        let new = Handoff { branch, session, worktree, reset: self.reset };
        let unclaimed = self.unclaimed.filter(|_| may_be_anothers);
        let unclaimed = unclaimed.map(|session| Handoff { session, reset: new.reset.clone(), ..Handoff::default() });
        let displaced = self.amended.filter(|amended| amended.branch != new.branch).or(unclaimed);
        displaced.iter().chain([&new]).for_each(|handoff| draft.remember(handoff.memo()));
    }
}

/// Before two worktrees' files are joined: gives each handoff to its checkout's branch, and both files the later one.
pub(crate) fn assign_to_branches(
    draft: &mut Draft<'_>,
    main: &mut Document,
    held: &mut Document,
    holder: &Project,
) -> Result<()> {
    let known = draft.memos().newest::<Handoff>(MEMOS_READ)?;
    let reset = Reset::last(draft.memos())?;
    let handoff = |document: &Document, project: Option<&Project>| {
        let session: Session = json::parse(&document.field(SESSION)?).filter(has_words)?;
        let git = project.and_then(Project::repository);
        let (branch, worktree) = git.map(|git| (git.head_name(), git.worktree().to_owned())).unwrap_or_default();
        Some(Handoff { branch, session, worktree, reset: reset.clone() })
    };
    let checkout = holder.in_other_worktrees().into_iter().find(|other| other.scope().0.is_empty());
    let mut both: Vec<Handoff> =
        [handoff(main, checkout.as_ref()), handoff(held, Some(holder))].into_iter().flatten().collect();
    both.sort_by_key(Handoff::time);
    for handoff in both.iter().filter(|handoff| known.iter().all(|memo| memo.body.session != handoff.session)) {
        draft.remember(handoff.memo());
    }
    if let [_, later] = &both[..] {
        [main, held].into_iter().for_each(|document| document.set(ROOT, SESSION, json::raw(&later.session)));
    }
    Ok(())
}

/// The handoffs that are not this branch's.
#[derive(Debug, Default)]
pub struct Elsewhere {
    /// The latest of all, if this branch has none.
    pub latest: Option<Handoff>,
    /// The rest that may still be wanted, newest first.
    pub others: Vec<Handoff>,
}

impl Shelf {
    /// Makes `session` the handoff of the branch that is checked out, and returns those of the others.
    pub fn turn_to(&mut self, checkout: &Checkout, journaled: &Journaled) -> Elsewhere {
        let file = self.session.to_json();
        let handoffs = Handoffs::new(journaled, file.clone(), checkout);
        let own = handoffs.own();
        let has_own = has_words(&own);
        if own != file {
            self.session = Stored::from_entries(SESSION_FIELDS, own, &mut Vec::new())
                .unwrap_or_else(|_| Stored::blank(SESSION_FIELDS));
        }
        let mut others = handoffs.latest;
        others.retain(|other| other.branch != checkout.branch() && has_words(&other.session));
        others.sort_by_key(|other| std::cmp::Reverse(other.time()));
        let latest = (!has_own && !others.is_empty()).then(|| others.remove(0));
        others.retain(|other| match other.branch.as_str() {
            "" => !has_own,
            branch => checkout.is_open(branch, &other.worktree),
        });
        Elsewhere { latest, others }
    }
}
