//! Words that point at something said elsewhere.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::cues;
use crate::classifier::turn::Turn;

/// The most words in a sentence that only points back.
const LONGEST: usize = 10;

pub(crate) fn refers_back(turn: &Turn<'_>) -> bool {
    let tokens = 0..turn.tokens.len();
    // In "make that private" the word after "that" is no noun.
    let is_object = |at: usize| {
        at > 0 && is_anaphor(turn, at) && matches!(&*turn.tokens[at - 1].text, "make" | "keep" | "mark" | "mach")
    };
    let points = |at: &usize| {
        is_pronoun(turn, *at)
            || is_object(*at)
            || turn.notes[*at].cues & cues::ORDINAL != 0
                && turn.substance(*at..tokens.end) == 0
                && turn.groups(0..*at) & cues::DETAIL == 0
                && turn.substance(0..*at) <= 1
    };
    let Some(pointer) = tokens.clone().find(points) else { return false };
    let names_a_thing = |at: usize| {
        turn.notes[at].is_technology
            || turn.tokens[at].text.starts_with('<')
            || turn.notes[at].cues & (cues::DETAIL | cues::SLOT) != 0
    };
    turn.length(tokens.clone()) <= LONGEST
        && turn.substance(0..pointer) <= 1
        && turn.substance(pointer..tokens.end) <= 1
        && !tokens.into_iter().any(names_a_thing)
}

/// Whether some clauses are only a reply, such as "yes, do that" or "option 2".
pub(crate) fn says_nothing(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    let tokens = turn.tokens_of(clauses);
    let is_label = |at: usize| turn.tokens[at].form == Form::Number || turn.tokens[at].text.len() == 1;
    let answers = turn.groups(tokens.clone()) & (cues::YES | cues::NO | cues::ORDINAL) != 0;
    match turn.substance(tokens.clone()) {
        0 => true,
        _ if turn.names_technology(tokens.clone()) => false,
        1 if answers && turn.groups(tokens.clone()) & cues::ANAPHOR != 0 => true,
        _ => {
            answers
                && tokens.filter(|at| turn.is_content(*at)).all(is_label)
                && turn.cues_of(clauses) & cues::ORDINAL != 0
        }
    }
}

/// Whether any of `tokens` may point outside them. In doubt it does.
pub(crate) fn points_outside(turn: &Turn<'_>, tokens: Range<usize>) -> bool {
    tokens.clone().any(|at| {
        let before = tokens.start..at;
        let next = turn.tokens[at + 1..tokens.end].first();
        let is_plural = |at: usize| turn.is_content(at) && turn.tokens[at].text.ends_with('s');
        let opens_clause =
            |next: &str| matches!(next, "the" | "a" | "we" | "all" | "every" | "no" | "is" | "are" | "has" | "have");
        // "..., that's settled" and "... before it ships" speak of the start of their own sentence.
        let is_it = turn.tokens[at].is("it");
        let pause = before.clone().rfind(|at| {
            matches!(&*turn.tokens[*at].text, "," | ";" | "—" | "and" | "so" | "but")
                || turn.notes[*at].opens & cues::SUBORDINATE != 0 && is_it
        });
        let comments = pause.is_some_and(|pause| {
            let start = tokens.start..pause;
            turn.substance(start.clone()) >= if turn.length(start.clone()) >= 5 { 1 } else { 2 }
                || turn.names_technology(start)
        });
        match &*turn.tokens[at].text {
            _ if comments && (is_pronoun(turn, at) || pause == Some(at - 1) && is_anaphor(turn, at)) => false,
            _ if turn.notes[at].cues & (cues::PROJECT | cues::CHOOSE) != 0 && turn.names_technology(tokens.clone()) => {
                false
            }
            "there" | "otherwise" | "one" if comments => false,
            // "Feature folders it is."
            "it" if turn.notes[at].cues & cues::CHOOSE != 0 && at + 2 == tokens.end => false,
            "its" | "their" if next.is_some_and(|next| next.is("own")) => turn.substance(before) == 0,
            "same" if comments || turn.tokens[at..tokens.end].iter().any(|token| token.is("as")) => {
                turn.substance(before) == 0
            }
            // "Werbung wird es nicht geben."
            "es" if turn.tokens[tokens.clone()].iter().any(|token| token.is("gibt") || token.is("geben")) => false,
            "this" | "dieses" | "diesem" | "dieser" | "diese" | "diesen" | "这" => {
                turn.groups(at..tokens.end.min(at + 3)) & cues::PROJECT == 0
            }
            // "Files that hold secrets"
            "that"
                if turn.substance(before.clone()) >= 2 && is_plural(at - 1) && turn.substance(at..tokens.end) > 0 =>
            {
                false
            }
            "that" => {
                before.is_empty()
                    || turn.tokens[at - 1].form == Form::Mark
                    || !next.is_some_and(|next| opens_clause(&next.text))
            }
            "it" | "its" => !turn.names_technology(before),
            "they" | "them" | "their" => !before.into_iter().any(is_plural),
            "das" => next.is_none() || is_pronoun(turn, at),
            "these" | "same" | "such" | "above" | "otherwise" | "he" | "she" => true,
            "there" => !next.is_some_and(|next| matches!(&*next.text, "is" | "are" | "will" | "wont" | "must")),
            "other" | "others" | "both" => turn.substance(before) == 0,
            "too" => next.is_none_or(|next| next.form == Form::Mark),
            "one" | "ones" => next.is_none_or(|_| !turn.is_content(at + 1)),
            _ if turn.notes[at].cues & cues::ORDINAL != 0 => {
                turn.substance(before) == 0 && turn.notes[at].cues & cues::PROJECT == 0
            }
            _ => turn.notes[at].cues & cues::ANAPHOR != 0,
        }
    })
}

/// Whether some clauses need what came before to be understood: "we're not doing that", "it's our budget".
pub(crate) fn leans_back(turn: &Turn<'_>, run: &Range<usize>) -> bool {
    let tokens = turn.tokens_of(run);
    let Some(pronoun) = tokens.clone().find(|at| is_pronoun(turn, *at)) else { return false };
    let colon = tokens.clone().find(|at| turn.tokens[*at].is(":") || turn.tokens[*at].is(",")).unwrap_or(tokens.end);
    !turn.names_technology(tokens.clone())
        && turn.substance(tokens.start..pronoun) <= usize::from(pronoun + 2 >= tokens.end)
        && turn.substance(tokens.clone()) <= 3
        && turn.substance(colon..tokens.end) == 0
}

/// Whether a token stands for something else, unlike "that" in "that column" or "das" in "das Projekt".
fn is_pronoun(turn: &Turn<'_>, at: usize) -> bool {
    let is_article = matches!(&*turn.tokens[at].text, "that" | "this" | "those" | "das" | "这" | "那")
        && turn.tokens.get(at + 1).is_some_and(|next| !(turn.tokens[at].is("that") && next.text.ends_with('s')))
        && (turn.is_content(at + 1) || turn.notes[at + 1].cues & (cues::PROJECT | cues::WE | cues::EVERY) != 0);
    is_anaphor(turn, at) && !is_article
}

fn is_anaphor(turn: &Turn<'_>, at: usize) -> bool {
    turn.notes[at].cues & cues::ANAPHOR != 0 && turn.notes[at].cues & (cues::PROJECT | cues::CHOOSE) == 0
}
