//! Works out what each clause affirms and what it denies.

use crate::Stance;
use crate::claim::Claim;
use crate::clauses::Clause;
use crate::concepts::Role;
use crate::grammar::*;
use crate::pieces::Piece;

/// Bounds the work of comparing two statements.
pub(crate) const MOST_CLAIMS: usize = 16;

pub(crate) fn claims(clauses: Vec<Clause>, stance: Stance) -> Vec<Claim> {
    let mut hint_denies = stance == Stance::RuledOut && !clauses.iter().any(has_own_polarity);
    let mut claims: Vec<Claim> = Vec::new();
    let mut previous: Option<usize> = None;
    for clause in clauses {
        let continues = clause.opener & FULL_STOP == 0;
        let is_verdict = clause.has(VERDICT | DISMISSAL) || clause.has(NEGATION) && clause.has(VERB | COMMITMENT);
        let (mut main, aside) = read(clause.pieces, hint_denies);
        if main.terms.is_empty() && main.quantities.is_empty() && aside.is_none() {
            // `We looked at Kafka and ruled it out.`
            if let Some(before) = previous
                .map(|at| &mut claims[at])
                .filter(|before| is_verdict && !before.has(COMMITMENT | ONLY) && before.options().count() > 0)
            {
                before.denied = true;
            }
            continue;
        }
        hint_denies = false;
        if let Some(before) = previous.map(|at| &claims[at]).filter(|before| leans_on(&main, before, continues)) {
            main.inherit(before);
        }
        previous = Some(claims.len());
        claims.push(main);
        claims.extend(aside);
        if claims.len() > MOST_CLAIMS {
            break;
        }
    }
    claims
}

fn has_own_polarity(clause: &Clause) -> bool {
    let affirms = |piece: &Piece| {
        piece.is_quantity() && clause.has(VERB | AT_MOST | AT_LEAST | CEILING)
            || piece.term().is_some_and(|term| term.role == Role::Action) && clause.has(VERB)
    };
    clause.has(NEGATION | VERDICT | DISMISSAL | INSTEAD | WITHOUT | LEAVING | CHANGE | ONLY)
        || clause.pieces.iter().any(affirms)
}

/// Whether `claim` has no subject of its own, and so takes that of the claim before.
fn leans_on(claim: &Claim, before: &Claim, same_sentence: bool) -> bool {
    let names_subject = claim.telling().any(|term| term.technology.is_none() && term.role.value_set().is_none());
    let is_bare_refusal = claim.denied && !before.denied && !claim.has(VERB | COMMITMENT | ALL);
    // The `sends no mail` of `a draft is private and sends no mail` is about drafts.
    let is_afterthought =
        claim.denied && claim.options().count() == 0 && !claim.has(ALL) && claim.telling().all(|term| !term.is_topic);
    same_sentence && (!names_subject && !claim.has(ALL) || is_bare_refusal || is_afterthought)
}

/// The clause's main claim, and what it sets aside.
fn read(mut pieces: Vec<Piece>, hint_denies: bool) -> (Claim, Option<Claim>) {
    let lacking = pieces.iter().position(|piece| piece.has(WITHOUT)).filter(|at| *at + 1 < pieces.len());
    if let Some(at) = lacking {
        let lacking = pieces.split_off(at);
        let denied = is_denied(&pieces);
        let main = Claim::new(&pieces, false);
        // `No merge without review` requires the review and leaves the merge alone.
        let mut condition = Claim::new(&lacking, !denied);
        condition.inherit(&main);
        if denied {
            return (condition, None);
        }
        condition.aside = true;
        return (main, Some(condition));
    }
    let replaced = take_replaced(&mut pieces);
    let denied = hint_denies || is_denied(&pieces);
    mark_settings(&mut pieces, denied);
    let mut main = Claim::new(&pieces, denied);
    let aside = replaced.map(|replaced| {
        let mut aside = Claim::new(&replaced, true);
        aside.aside = true;
        if aside.options().count() > 0 {
            main.inherit(&aside);
        }
        aside.inherit(&main);
        aside
    });
    (main, aside)
}

fn is_denied(pieces: &[Piece]) -> bool {
    let has = |cues| pieces.iter().any(|piece| piece.has(cues));
    let dismisses = has(DISMISSAL) && pieces.iter().any(|piece| piece.is_technology() || piece.is_quantity());
    // `Not forbidden` and `don't drop Safari` cancel out.
    let is_double =
        pieces.windows(2).any(|pair| pair[0].has(NEGATION) && pair[1].has(NEGATION | VERDICT | DISMISSAL | LEAVING));
    (has(NEGATION | VERDICT) || dismisses) && !is_double
}

/// Cuts the `B` out of `A instead of B`, `replace B with A`, `move from B to A` and `把 B 换成 A`.
fn take_replaced(pieces: &mut Vec<Piece>) -> Option<Vec<Piece>> {
    let find = |from: usize, cues: Cues| (from..pieces.len()).find(|at| pieces[*at].has(cues));
    let is_value = |piece: &Piece| piece.is_technology() || piece.is_quantity();
    let has_value = |stretch: &[Piece]| stretch.iter().any(is_value);
    let range = if let Some(start) = find(0, INSTEAD) {
        // `Instead of B use A` resumes at the verb.
        start..find(start + 2, COMMITMENT | VERB | COMMA).unwrap_or(pieces.len())
    } else if let Some(start) = pieces
        .windows(3)
        .position(|three| three[0].is_technology() && three[1].has(AT_LEAST | NEGATION) && three[2].is_technology())
        .filter(|at| pieces[at + 1].has(NEGATION) || pieces[..*at].iter().any(|piece| piece.has(COMMITMENT)))
    {
        start + 1..start + 3
    } else {
        let start = find(0, LEAVING | DISMISSAL).or_else(|| find(0, CHANGE).and(find(0, FROM)));
        let start = start.or_else(|| {
            find(0, CHANGE)
                .and(pieces.iter().position(is_value))
                .filter(|at| find(*at, TOWARD).is_some_and(|to| pieces[to].has(CHANGE)))
        })?;
        let end = find(start + 1, TOWARD).filter(|end| has_value(&pieces[*end..]))?;
        // In `B is replaced by A`, the old value comes first.
        let start = if has_value(&pieces[start..end]) { start } else { pieces[..start].iter().position(is_value)? };
        start..end
    };
    Some(pieces.drain(range).collect())
}

/// In `the Go service uses Redis` and `Django must not use Celery`, the first name only says where the claim applies.
fn mark_settings(pieces: &mut [Piece], denied: bool) {
    let Some(verb) = pieces.iter().position(|piece| piece.has(NEGATION | COMMITMENT | VERB)) else { return };
    let (subject, predicate) = pieces.split_at_mut(verb);
    if !predicate.iter().any(Piece::is_technology) {
        return;
    }
    for at in 0..subject.len() {
        let qualifies = subject.get(at + 1).and_then(Piece::term).is_some_and(|next| next.technology.is_none());
        if let Piece::Term(term) = &mut subject[at] {
            term.setting = term.technology.is_some() && (denied || qualifies);
        }
    }
}
