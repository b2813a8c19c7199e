//! Whether a statement chooses, demands, rules out, asks or sets a goal.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::cues;
use crate::classifier::finding::{Class, Subject};
use crate::classifier::odds::{Label, Odds};
use crate::classifier::scored::Scored;
use crate::classifier::turn::Turn;
use crate::classifier::wording::{self, Excerpt};

pub(crate) fn of_part(turn: &Turn<'_>, clauses: &Range<usize>, odds: &Odds, class: Class) -> Subject {
    let subject = match class {
        Class::Decision => Subject::Choice,
        Class::Constraint => Subject::Rule,
        Class::Rejection => Subject::RuledOut,
        Class::Goal => Subject::Goal,
        _ if odds.is_open() => Subject::OpenQuestion,
        _ => by_wording(turn, clauses, class),
    };
    checked(turn, turn.tokens_of(clauses), subject)
}

pub(crate) fn of_statement(scored: &Scored<'_>, clauses: &Range<usize>) -> Subject {
    checked(&scored.turn, scored.turn.tokens_of(clauses), evident(scored, clauses))
}

/// Keeps a statement from ruling out what it chooses, which would turn its meaning round.
fn checked(turn: &Turn<'_>, tokens: Range<usize>, subject: Subject) -> Subject {
    if subject != Subject::RuledOut {
        return subject;
    }
    let excerpt = Excerpt::new(turn, tokens.clone());
    let reason = excerpt.phrases(wording::BECAUSE).find(|marker| turn.substance(tokens.start..marker.start) > 0);
    let tokens = tokens.start..reason.map_or(tokens.end, |marker| marker.start);
    let exchanges = excerpt.phrases(wording::INSTEAD_OF).any(|marker| {
        turn.substance(tokens.start..marker.start) > 0 && turn.groups(marker) & (cues::NEGATION | cues::DISMISS) == 0
    }) || turn.tokens[tokens.clone()]
        .iter()
        .any(|token| matches!(&*token.text, "instead" | "favour" | "favor" | "stattdessen" | "sondern"));
    let names = tokens.clone().filter(|at| turn.notes[*at].is_technology && !turn.notes[*at].continues_name);
    // "No X or Y" rules out both, but "drop X for Y" only one, and a rule is right either way.
    let is_listed = |at: &usize| {
        turn.notes[at - 1].cues & (cues::OR | cues::NEGATION) != 0
            || matches!(&*turn.tokens[at - 1].text, "and" | "und" | "和" | "/")
    };
    let is_taken_up = |at: usize| {
        at > tokens.start + 1
            && turn.is_content(at - 2)
            && matches!(&*turn.tokens[at - 1].text, "for" | "to" | "with" | ",")
    };
    match () {
        () if exchanges || chooses(turn, tokens.clone()) => Subject::Choice,
        () if names.clone().skip(1).any(|at| !is_listed(&at)) || names.clone().any(is_taken_up) => Subject::Rule,
        () => Subject::RuledOut,
    }
}

/// Whether some part of `tokens` takes something up with no word of refusal: "we use X" in "we use X, not Y".
pub(crate) fn chooses(turn: &Turn<'_>, tokens: Range<usize>) -> bool {
    let is_verb = |at: usize| {
        turn.notes[at].cues & cues::CHOOSE != 0
            || matches!(
                &*turn.tokens[at].text,
                "use" | "using" | "keep" | "prefer" | "switch" | "nimm" | "nutze" | "用"
            )
    };
    let (mut is_denied, mut has_verb) = (false, false);
    for at in tokens.clone() {
        let token = &turn.tokens[at];
        let starts_afresh = token.form == Form::Mark
            && !token.is("/")
            && (!token.is("-") || turn.text[..token.span.start].ends_with(' '))
            || turn.notes[at].opens & (cues::LINK | cues::CONTRAST) != 0
            || matches!(&*token.text, "and" | "und")
            || turn.notes[at].opens & cues::WE != 0 && turn.substance(tokens.start..at) > 0;
        if starts_afresh {
            (is_denied, has_verb) = (false, false);
        }
        is_denied |= turn.notes[at].cues & (cues::NEGATION | cues::DISMISS) != 0;
        // German refuses last: "wir nehmen X nicht".
        let is_denied_after = || {
            turn.tokens[at + 1..tokens.end]
                .iter()
                .take_while(|next| next.form != Form::Mark)
                .any(|next| next.is("nicht"))
        };
        if has_verb && !is_denied && turn.is_content(at) && !is_denied_after() {
            return true;
        }
        has_verb |= is_verb(at) && !is_denied;
    }
    false
}

/// The labels of a leaning and a correction do not say what kind of thing they concern.
fn by_wording(turn: &Turn<'_>, clauses: &Range<usize>, class: Class) -> Subject {
    let tokens = turn.tokens_of(clauses);
    // What follows a condition or a "but" says how sure the user is, not what of.
    let qualifies = |at: &usize| turn.notes[*at].opens & (cues::CONDITION | cues::CONTRAST | cues::REASON) != 0;
    let end = (tokens.start + 2..tokens.end).find(qualifies).unwrap_or(tokens.end);
    let said = turn.notes[tokens.start..end].iter().filter(|note| note.cues & cues::VETOING == 0);
    let groups = said.fold(0, |all, note| all | note.cues);
    let first_subject = (tokens.start..end).find(|at| turn.is_content(*at)).unwrap_or(end);
    let first_pause = (first_subject..end).find(|at| turn.tokens[*at].is(",")).unwrap_or(end);
    let is_exchange = groups & cues::CHOOSE != 0
        || turn.notes[tokens.start..end].iter().filter(|note| note.is_technology && !note.continues_name).count() > 1;
    let denies = turn.denies(tokens.start..first_pause) && turn.clauses[clauses.start].opening & cues::YES == 0;
    // "I don't think we need X" hedges a refusal.
    let doubts = (tokens.start..first_subject).any(|at| {
        let groups = turn.notes[at].cues;
        groups & cues::HEDGE != 0 && (groups & cues::NEGATION != 0 || turn.tokens[at].is("doubt"))
    });
    match () {
        () if groups & (cues::RULE | cues::LIMIT) != 0 && !doubts => Subject::Rule,
        () if (denies && !is_exchange || doubts) && class != Class::Correction => Subject::RuledOut,
        () => Subject::Choice,
    }
}

fn evident(scored: &Scored<'_>, clauses: &Range<usize>) -> Subject {
    let odds = scored.odds(clauses);
    let groups = scored.turn.cues_of(clauses);
    let is_open = groups & (cues::OPEN | cues::UNSETTLED) != 0 || scored.turn.clauses[clauses.end - 1].asks;
    let is_one_question = scored.turn.sentences.len() == 1 && scored.turn.tokens.last().is_some_and(|it| it.is("?"));
    if is_one_question || is_open && odds.share(&[Label::Open, Label::BackToOpen]) >= 0.6 {
        return Subject::OpenQuestion;
    }
    if groups & cues::GOAL != 0 && odds.share(&[Label::Goal]) >= 0.7 {
        return Subject::Goal;
    }
    if odds.hedged() >= 0.5 {
        return by_wording(&scored.turn, clauses, Class::Exploration);
    }
    let choices: [(Subject, &[Label]); 3] = [
        (Subject::Choice, &[Label::Decision, Label::Correction]),
        (Subject::Rule, &[Label::Constraint]),
        (Subject::RuledOut, &[Label::Rejection]),
    ];
    // Taking a choice for a rejection would turn its meaning round, so that needs a word of refusal.
    let denies = groups & (cues::NEGATION | cues::DISMISS) != 0 || odds.share(&[Label::Rejection]) >= 0.9;
    let reminds = scored
        .turn
        .tokens
        .windows(2)
        .any(|pair| matches!(&*pair[0].text, "dont" | "not" | "never") && pair[1].is("forget"));
    odds.likeliest(&choices[..if denies && !reminds { 3 } else { 2 }])
}
