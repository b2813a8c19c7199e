//! Pulls a statement, its reason and its details out of the clauses that last.

mod category;
mod options;
mod presented;
mod reason;
mod statement;
mod wording;

use std::ops::Range;

pub(crate) use self::presented::is_presented;
use self::wording::Excerpt;
use crate::cues;
use crate::finding::{Class, Finding, Subject, Tone};
use crate::scored::Scored;
use crate::select::leans_back;
use crate::turn::Turn;

/// A statement is cut long before this many tokens, so later ones are not searched.
const MOST_TOKENS: usize = 400;

/// The finding, and whether its statement is whole enough to record. There is none if nothing names a subject.
pub(crate) fn finding(
    scored: &Scored<'_>,
    clauses: &Range<usize>,
    class: Class,
    subject: Subject,
    tone: Tone,
) -> Option<(Finding, bool)> {
    let turn = &scored.turn;
    let needs_neighbour = leans_back(turn, clauses) || turn.substance(turn.tokens_of(clauses)) == 0;
    let quoted = if needs_neighbour { with_neighbour(turn, clauses) } else { clauses.clone() };
    let clauses = &if class == Class::Correction { quoted.clone() } else { reason::without_merit(scored, &quoted) };
    let tokens = turn.tokens_of(clauses);
    let mut excerpt = Excerpt::new(turn, tokens.start..tokens.end.min(tokens.start + MOST_TOKENS));
    let mut finding = details(&excerpt, class, subject, tone);
    finding.quote = turn.text[turn.bytes_of(&quoted)].to_owned();
    finding.reason = reason::split_off(&mut excerpt)
        .map(|reason| reason::completed(scored, clauses, reason))
        .or_else(|| reason::split_off_opening(&mut excerpt))
        .or_else(|| reason::nearby(scored, clauses));
    finding.category = category::of(&excerpt, subject);
    if class == Class::Correction && finding.replaces.is_none() {
        // What is given up often has a sentence of its own: "Forget X. We use Y."
        let before =
            turn.clauses[clauses.start.saturating_sub(2)].tokens.start.max(tokens.start.saturating_sub(MOST_TOKENS));
        finding.replaces = options::given_up(&Excerpt::new(turn, before..tokens.start));
    }

    if turn.substance(excerpt.tokens.clone()) == 0 {
        return None;
    }
    finding.statement = own_statement(excerpt, subject, tone);
    let is_whole = !needs_neighbour && finding.statement.chars().count() <= 300;
    finding.statement = statement::shortened(finding.statement);
    (!finding.statement.is_empty()).then_some((finding, is_whole))
}

/// Adds the sentence that "it" or "that" refers to, or else the one that "Decided:" announces.
fn with_neighbour(turn: &Turn<'_>, clauses: &Range<usize>) -> Range<usize> {
    let has_subject = |at: &usize| turn.substance(turn.clauses[*at].tokens.clone()) > 0;
    match (clauses.start.saturating_sub(2)..clauses.start).rfind(has_subject) {
        Some(before) => before..clauses.end,
        None => {
            let after = (clauses.end..turn.clauses.len())
                .take(2)
                .find(has_subject)
                .filter(|_| !clauses.clone().any(|at| has_subject(&at)));
            clauses.start..after.map_or(clauses.end, |after| after + 1)
        }
    }
}

fn own_statement(excerpt: Excerpt<'_>, subject: Subject, tone: Tone) -> String {
    let (turn, tokens) = (excerpt.turn, excerpt.tokens.clone());
    let is_question = turn.tokens[tokens.end - 1].is("?");

    let text = statement::tidied(excerpt, tone != Tone::Plain && subject != Subject::OpenQuestion);
    match subject {
        Subject::RuledOut if !has_denial(&text) => statement::ruled_out(turn, &text),
        _ if is_question && tone == Tone::Question => text + if turn.is_chinese() { "？" } else { "?" },
        _ => text,
    }
}

/// Tidying can drop the only word of refusal, as in "Firebase, no".
fn has_denial(text: &str) -> bool {
    let phrases = cues::TABLE.all(&forge_language::tokenize(text));
    phrases.iter().any(|phrase| phrase.value & (cues::NEGATION | cues::DISMISS) != 0)
}

/// The finding for a text that the user gave as one statement.
pub(crate) fn as_typed(turn: &Turn<'_>, class: Class, subject: Subject, tone: Tone) -> Finding {
    let mut excerpt = Excerpt::new(turn, 0..turn.tokens.len().min(MOST_TOKENS));
    let mut finding = details(&excerpt, class, subject, tone);
    let text = turn.text.trim();
    (finding.statement, finding.quote) = (text.to_owned(), text.to_owned());
    // A reason is cut off only where it is certain to run to the end, so that none of the text is lost.
    let is_simple = turn.sentences.len() == 1 && turn.tokens.len() < MOST_TOKENS && !text.contains('\n');
    let reaches_end = turn.tokens.last().is_some_and(|last| last.span.end == turn.text.trim_end().len());
    if is_simple && reaches_end {
        let mut shorter = excerpt.clone();
        if let Some(reason) = reason::split_off(&mut shorter).filter(|reason| !reason.ends_with('…')) {
            let end = turn.tokens[shorter.trim(shorter.tokens.clone()).end - 1].span.end;
            (finding.statement, finding.reason) = (turn.text[..end].trim().to_owned(), Some(reason));
            excerpt = shorter;
        }
    }
    finding.category = category::of(&excerpt, subject);
    Finding { is_clear: true, confidence: 1.0, ..finding }
}

/// A finding with everything that needs no statement.
fn details(excerpt: &Excerpt<'_>, class: Class, subject: Subject, tone: Tone) -> Finding {
    let changes = excerpt.turn.notes[excerpt.tokens.clone()].iter().any(|note| note.cues & cues::CHANGE != 0);
    let is_ruled_out = subject == Subject::RuledOut;
    let options = match subject {
        Subject::OpenQuestion => {
            options::weighed(excerpt).into_iter().filter_map(|name| excerpt.text_of(name)).collect()
        }
        Subject::Choice => options::passed_over(excerpt).into_iter().collect(),
        _ => Vec::new(),
    };
    let replaces = match subject {
        Subject::Choice | Subject::Rule | Subject::OpenQuestion if class == Class::Correction => {
            options::given_up(excerpt)
        }
        Subject::Choice if changes => options::given_up(excerpt),
        Subject::Choice => options::passed_over(excerpt),
        // "The limit is 25 MB, not 10" corrects a number, however much it sounds like a new rule.
        Subject::Rule => options::passed_over(excerpt).filter(|words| words.starts_with(|c: char| c.is_ascii_digit())),
        _ => None,
    };
    let revival = excerpt.phrases(wording::REVIVAL).next().filter(|_| is_ruled_out);
    Finding {
        class,
        subject,
        tone,
        is_clear: false,
        confidence: 0.0,
        statement: String::new(),
        reason: None,
        quote: String::new(),
        category: "technical",
        is_soft: subject == Subject::Rule && excerpt.has(wording::SOFT),
        is_deferred: is_ruled_out && excerpt.has(wording::DEFERRED | wording::REVIVAL),
        revival_condition: revival.and_then(|marker| excerpt.text_of(marker.end..excerpt.tokens.end)),
        options,
        replaces,
    }
}
