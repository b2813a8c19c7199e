//! Pulls a statement, its reason and its details out of the clauses that last.

mod category;
mod options;
mod reason;
mod statement;

use std::ops::Range;

use crate::classifier::cues;
use crate::classifier::finding::{Class, Finding, Subject, Tone};
use crate::classifier::scored::Scored;
use crate::classifier::turn::Turn;
use crate::classifier::wording::{self, Excerpt};

/// The finding for some whole sentences, and the tokens of its statement.
pub(crate) fn finding(
    scored: &Scored<'_>,
    clauses: &Range<usize>,
    class: Class,
    subject: Subject,
    tone: Tone,
) -> Option<(Finding, Range<usize>)> {
    let turn = &scored.turn;
    let tokens = turn.tokens_of(clauses);
    let mut excerpt = Excerpt::new(turn, tokens.clone());
    let mut finding = details(&excerpt, class, subject, tone);
    finding.quote = turn.text[turn.bytes_of(clauses)].to_owned();
    // Any part of a hedged sentence may be its hedge.
    if tone == Tone::Plain {
        statement::tidy(&mut excerpt);
        finding.reason = reason::split_off(&mut excerpt)
            .or_else(|| reason::split_off_opening(&mut excerpt))
            .or_else(|| reason::following(scored, clauses));
        // What was cut can hold the only word of refusal, as in "Firebase, no".
        if subject == Subject::RuledOut && !turn.denies(excerpt.tokens.clone()) {
            excerpt.tokens = tokens.clone();
        }
    }
    finding.category = category::of(&excerpt, subject);
    if class == Class::Correction && finding.replaces.is_none() {
        // What is given up often has a sentence of its own: "Forget X. We use Y."
        let before = turn.clauses[clauses.start.saturating_sub(2)].tokens.start;
        finding.replaces = options::given_up(&Excerpt::new(turn, before..tokens.start));
    }
    finding.statement = excerpt.text_of(excerpt.tokens.clone())?;
    let last = &turn.tokens[tokens.end - 1];
    if last.is("?") && tone != Tone::Plain && finding.statement.chars().count() < wording::LONGEST {
        finding.statement.push_str(&turn.text[last.span.clone()]);
    }
    Some((finding, excerpt.trim(excerpt.tokens.clone())))
}

/// The finding for a text that the user gave as one statement.
pub(crate) fn as_typed(turn: &Turn<'_>, class: Class, subject: Subject, tone: Tone) -> Finding {
    let mut excerpt = Excerpt::new(turn, 0..turn.tokens.len());
    let mut finding = details(&excerpt, class, subject, tone);
    let text = turn.text.trim();
    (finding.statement, finding.quote) = (text.to_owned(), text.to_owned());
    // A reason is cut off only where it is certain to run to the end, so that none of the text is lost.
    let is_simple = turn.sentences.len() == 1 && !text.contains('\n');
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
