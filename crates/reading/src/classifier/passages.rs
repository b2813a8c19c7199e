//! The sentences that the user wrote, with the tone that an agent's quote of them gets.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::finding::{Passage, Tone};
use crate::classifier::model::Model;
use crate::classifier::prose::Prose;
use crate::classifier::reference::leans_back;
use crate::classifier::scored::{Scored, contains, overlap};
use crate::classifier::turn::{Sentence, Turn};
use crate::classifier::words::QUOTATION;
use crate::classifier::{cues, lenient, tone};

/// How many bytes on each side of a quote can bear on its tone.
const CONTEXT: usize = 1024;
/// How many bytes of a quote are judged.
const LONGEST: usize = 8 * 1024;

pub(crate) fn all(model: Model<'_>, text: &str) -> Vec<Passage> {
    let scored = relaxed(model, Turn::parse(text));
    let passage = |sentence: &Sentence| Passage {
        sentence: text[scored.turn.bytes_of(&sentence.clauses)].to_owned(),
        tone: tone::judge(&scored, &sentence.clauses).tone,
    };
    scored.turn.sentences.iter().map(passage).collect()
}

fn relaxed<'a>(model: Model<'a>, turn: Turn<'a>) -> Scored<'a> {
    let mut scored = Scored::new(model, turn, None);
    lenient::relax(&mut scored);
    scored
}

/// The passage that holds some pieces of `text`, which are in order.
pub(crate) fn at(model: Model<'_>, text: &str, prose: &Prose, pieces: &[Range<usize>]) -> Option<Passage> {
    let mut tones = Vec::new();
    let mut bytes = None::<Range<usize>>;
    // Pieces that lie close together are read once.
    for near in pieces.chunk_by(|a, b| b.start < a.end + 2 * CONTEXT) {
        let start = near[0].start;
        let end = near[near.len() - 1].end.min(near[0].start + LONGEST);
        let around = text.floor_char_boundary(start.saturating_sub(CONTEXT))..text.floor_char_boundary(end + CONTEXT);
        let scored = relaxed(model, Turn::of(text, prose.within(around)));
        let turn = &scored.turn;
        let is_quoted = |at: &usize| near.iter().any(|piece| overlap(piece, &turn.bytes_of(&(*at..at + 1))));
        for sentence in &turn.sentences {
            let mut clauses = sentence.clauses.clone();
            let Some(first) = clauses.find(is_quoted) else { continue };
            let quoted = first..clauses.rfind(is_quoted).unwrap_or(first) + 1;
            if quoted.clone().any(|at| lenient::is_order(turn, at)) {
                // A question before an order was rhetorical.
                tones.retain(|tone| *tone != Tone::Question);
            }
            tones.push(tone::judge(&scored, &quoted).tone);
            let whole = turn.bytes_of(&sentence.clauses);
            bytes = Some(bytes.map_or(whole.start, |bytes| bytes.start)..whole.end);
        }
        // The sentence hides what stands in quotation marks, and so any hedge there.
        let quotation = turn.tokens.iter().find(|token| token.is(QUOTATION) && contains(&token.span, &(start..end)));
        if let Some(quotation) = quotation {
            let inside = text[quotation.span.clone()].trim_matches(|c: char| !c.is_alphanumeric());
            tones.extend(all(model, inside).iter().map(|it| it.tone).filter(|tone| *tone != Tone::Plain));
        }
    }
    Some(Passage { sentence: text[bytes?].to_owned(), tone: overall(&tones) })
}

/// The tone of several sentences.
fn overall(tones: &[Tone]) -> Tone {
    match () {
        () if tones.iter().all(|tone| *tone == Tone::Reported) => Tone::Reported,
        () if tones.contains(&Tone::Hedged) || tones.contains(&Tone::Reported) => Tone::Hedged,
        () if tones.contains(&Tone::Question) => Tone::Question,
        () => Tone::Plain,
    }
}

pub(crate) fn accepts(scored: &Scored<'_>) -> bool {
    let turn = &scored.turn;
    let Some(first) = turn.sentences.first() else { return false };
    let opening = &(0..1);
    let clause = &turn.clauses[0];
    let is_short = turn.substance(clause.tokens.clone()) <= 2;
    // "Right" and "fine" agree only when they stand alone, unlike in "right click is broken".
    let after_yes = clause.tokens.clone().find(|at| turn.notes[*at].cues & cues::YES == 0);
    let says_yes = turn.notes[clause.tokens.start].opens & cues::YES != 0
        && after_yes.is_none_or(|at| turn.tokens[at].form == Form::Mark || turn.substance(clause.tokens.clone()) == 0);
    let goes_on_to_a_task = after_yes.is_some_and(|yes| {
        (yes..clause.tokens.end)
            .any(|at| turn.notes[at].cues & cues::YES == 0 && turn.notes[at].opens & cues::ORDER != 0)
    });
    let commits = clause.cues & (cues::FIRM | cues::CHOOSE) != 0
        || clause.tokens.clone().skip(1).any(|at| turn.notes[at].cues & cues::YES != 0)
            && turn.substance(clause.tokens.clone()) == 0;
    let is_mere_ok =
        goes_on_to_a_task && matches!(&*turn.tokens[0].text, "ok" | "okay" | "alright" | "right" | "great" | "好");
    let is_agreement = |at: &usize| turn.notes[*at].cues & (cues::YES | cues::FIRM) != 0;
    // A next sentence that points back can still object: "ok. Not yet though."
    let refers_back =
        |next: &&Sentence| turn.substance(turn.tokens_of(&next.clauses)) == 0 || leans_back(turn, &next.clauses);
    let end = turn.sentences.get(1).filter(refers_back).unwrap_or(first).clauses.end;
    let objects = turn.tokens_of(&(0..end)).filter(|at| !is_agreement(at)).any(|at| {
        turn.notes[at].cues
            & (cues::NEGATION | cues::NO | cues::DISMISS | cues::CONTRAST | cues::CHANGE | cues::TROUBLE)
            != 0
            && !turn.tokens[at].is("now")
    });
    let verdict = tone::judge(scored, opening);
    (says_yes && !is_mere_ok || commits && is_short)
        && !objects
        && !verdict.is_doubtful
        && tone::of(scored, opening) == Tone::Plain
}
