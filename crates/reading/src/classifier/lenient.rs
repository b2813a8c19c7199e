//! Sets aside the words that look like a hedge, a question or a report and are none.
//!
//! The reader stays silent at any such word. An agent has already judged that its quote is meant, so a quote is held
//! back only by a real one.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::cues::{self, Cues};
use crate::classifier::language;
use crate::classifier::scored::Scored;
use crate::classifier::turn::Turn;
use crate::classifier::wording::{self, Excerpt};

/// From this probability that a sentence is a lasting leaning or open question, it is hedged without a known hedge.
const HEDGED_FROM: f32 = 0.5;

pub(crate) fn relax(scored: &mut Scored<'_>) {
    for sentence in 0..scored.turn.sentences.len() {
        let clauses = scored.turn.sentences[sentence].clauses.clone();
        let tokens = scored.turn.tokens_of(&clauses);
        let odds = scored.odds(&clauses);
        let is_foreign = language::is_foreign(scored, tokens.clone());
        let turn = &mut scored.turn;
        if is_foreign {
            // A long hedge is no accident of spelling, and shows that the language was misjudged.
            for at in tokens {
                let is_long = turn.tokens[at].form == Form::Word && turn.tokens[at].text.len() >= 5;
                turn.forget(at..at + 1, if is_long { cues::CONDITION | cues::REPORTED } else { cues::VETOING });
            }
            turn.clauses[clauses].iter_mut().for_each(|clause| clause.asks = false);
            continue;
        }
        let excerpt = Excerpt::new(turn, tokens.clone());
        let [wishes, softeners] =
            [wording::WISH, wording::SOFT].map(|group| excerpt.phrases(group).collect::<Vec<_>>());
        let is_wish = !wishes.is_empty();
        wishes.into_iter().for_each(|wish| turn.forget(wish, cues::HEDGE));
        softeners.into_iter().for_each(|softener| turn.forget(softener, cues::CONDITION));
        clauses.clone().for_each(|at| forget_cases(turn, at));
        if !waits_on_condition(turn, &clauses) {
            turn.forget(tokens.clone(), cues::CONDITION);
        }
        let order = clauses.clone().find(|at| is_order(turn, *at));
        for at in clauses.clone() {
            let own = turn.clauses[at].tokens.clone();
            if !names_speaker(turn, at, tokens.end) {
                turn.forget(own.clone(), cues::REPORTED);
            }
            if order.is_some_and(|order| only_explains(turn, at, order)) {
                turn.forget(own, cues::HEDGE | cues::REPORTED);
            }
            turn.clauses[at].asks &= !is_request_or_complaint(turn, clauses.start..at + 1);
        }
        // The model takes every wish and many an order for a leaning, so there it needs a word on its side.
        let is_qualified = turn.cues_of(&clauses) & (cues::OPEN | cues::CONTRAST) != 0;
        let is_evident = !is_qualified && (is_wish || order.is_some()) || turn.substance(tokens.clone()) == 0;
        let is_marked = turn.cues_of(&clauses) & (cues::HEDGE | cues::UNSETTLED) != 0 || turn.asks(&clauses);
        if !is_evident && !is_marked && odds.lasting() * odds.hedged() >= HEDGED_FROM {
            turn.clauses[clauses].iter_mut().for_each(|clause| clause.cues |= cues::HEDGE);
        }
    }
}

/// Within an order, "might" and "seems" describe a case: "retry whatever might fail".
fn forget_cases(turn: &mut Turn<'_>, clause: usize) {
    if opens_order(turn, clause) {
        for at in turn.clauses[clause].tokens.clone().skip(1) {
            if matches!(&*turn.tokens[at].text, "might" | "seem" | "seems")
                && turn.notes[at - 1].cues & (cues::WE | cues::ME) == 0
            {
                turn.forget(at..at + 1, cues::HEDGE);
            }
        }
    }
}

/// Whether a choice or a yes waits on the sentence's condition, unlike a rule that says when it applies.
fn waits_on_condition(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    let tokens = turn.tokens_of(clauses);
    let Some(start) = tokens.clone().find(|at| turn.notes[*at].cues & cues::CONDITION != 0) else { return false };
    let ends = |at: &usize| turn.tokens[*at].is(",") || turn.tokens[*at].is("then");
    let main = match (start..tokens.end).find(ends) {
        _ if turn.length(tokens.start..start) > 1 || turn.notes[tokens.start].cues & cues::YES != 0 => {
            tokens.start..start
        }
        Some(end) => end..tokens.end,
        // "Unless the benchmark is bad." belongs to the sentence before.
        None if turn.length(tokens.clone()) <= 7
            && tokens.start > 0
            && turn.notes[tokens.end - 1].cues & cues::ANAPHOR == 0 =>
        {
            return true;
        }
        None => start..tokens.end,
    };
    let groups = turn.groups(main.clone());
    let chooses = groups & cues::CHOOSE != 0
        || groups & cues::WE != 0 && groups & cues::FUTURE != 0
        || groups & cues::YES != 0 && turn.substance(main.clone()) == 0
        || turn.names_technology(main.clone())
            && (turn.length(main.clone()) <= 6 || turn.tokens[main].iter().any(|token| token.is("use")));
    chooses && groups & (cues::RULE | cues::ALWAYS) == 0
}

pub(crate) fn is_order(turn: &Turn<'_>, at: usize) -> bool {
    let clause = &turn.clauses[at];
    opens_order(turn, at)
        && clause.cues & (cues::HEDGE | cues::UNSETTLED) == 0
        && turn.substance(clause.tokens.clone()) > 0
}

fn opens_order(turn: &Turn<'_>, at: usize) -> bool {
    let clause = &turn.clauses[at];
    let mut words = clause.tokens.clone().filter(|at| !turn.is_filler(*at)).map(|at| &*turn.tokens[at].text);
    match (words.next(), words.next()) {
        // "Let's see how it feels" puts the matter off.
        (_, Some("see")) => false,
        (Some("use" | "dont" | "do" | "stop" | "keep" | "avoid" | "lets"), _) | (Some("i"), Some("want")) => true,
        _ => clause.opening & (cues::ORDER | cues::REQUEST | cues::ALWAYS) != 0,
    }
}

/// Whether a clause is the complaint or the reason beside an order: "that seems slow, use a map".
fn only_explains(turn: &Turn<'_>, at: usize, order: usize) -> bool {
    let clause = &turn.clauses[at];
    let last_word = clause.tokens.clone().rfind(|at| turn.tokens[*at].form != Form::Mark);
    let introduces = last_word.is_some_and(|last| turn.notes[last].cues & (cues::HEDGE | cues::REPORTED) != 0);
    let objects = clause.opening & (cues::CONTRAST | cues::OR) != 0 || turn.names_technology(clause.tokens.clone());
    at != order && turn.substance(clause.tokens.clone()) > 0 && !introduces && !(at > order && objects)
}

/// Whether a clause gives what somebody else says, unlike "the label says Save" and "as Priya said".
fn names_speaker(turn: &Turn<'_>, at: usize, sentence_end: usize) -> bool {
    const OF_US: Cues = cues::WE | cues::ME;
    let tokens = turn.clauses[at].tokens.clone();
    let Some(verb) = tokens.clone().find(|at| turn.notes[*at].cues & cues::REPORTED != 0) else { return false };
    let before = verb.saturating_sub(3).max(tokens.start)..verb;
    let word = |at: usize| &*turn.tokens[at].text;
    let is_own =
        before.clone().any(|at| matches!(word(at), "as" | "like" | "wie" | "i" | "ive" | "we" | "you" | "ich" | "du"));
    if is_own || turn.groups(before.clone()) & (cues::DETAIL | cues::TROUBLE) != 0 {
        return false;
    }
    let is_name = |at: usize| turn.tokens[at].capitalised && turn.is_content(at) && !turn.notes[at].is_technology;
    // "According to" and "I heard" need no subject.
    let is_phrase = word(verb) == "laut" || verb + 1 < tokens.end && turn.notes[verb + 1].cues & cues::REPORTED != 0;
    let hands_over = !before.is_empty() && verb + 2 == sentence_end && word(verb + 1) == ":" && word(verb) != "says";
    is_phrase
        || hands_over
        || turn.groups(before.clone()) & (cues::OTHERS | OF_US) != 0
        || before.clone().next_back().is_some_and(is_name)
        || !before.is_empty() && turn.groups(verb..sentence_end.min(verb + 4)) & cues::WE != 0
}

/// Whether a question orders or blames: "can you use tabs?", "can we remove the flag?", "why did you mock it?".
fn is_request_or_complaint(turn: &Turn<'_>, clauses: Range<usize>) -> bool {
    let (tokens, groups) = (turn.tokens_of(&clauses), turn.cues_of(&clauses));
    let is_joint_order = |at: usize| {
        at >= tokens.start + 2
            && turn.tokens[at - 2].is("can")
            && turn.tokens[at - 1].is("we")
            && turn.notes[at].opens & cues::ORDER != 0
    };
    let requests = groups & cues::REQUEST != 0 || groups & cues::OR == 0 && tokens.clone().any(is_joint_order);
    (requests || Excerpt::new(turn, tokens).has(wording::BLAME)) && groups & cues::OPEN == 0
}
