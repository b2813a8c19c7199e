//! Whether a finding is safe to record with nobody looking.
//!
//! The model learnt from written turns and is often sure of real ones that it misreads, so its word is not enough.

use std::ops::Range;

use forge_language::{Form, Token};

use crate::classifier::cues::{self, Cues};
use crate::classifier::finding::{Finding, Subject, Tone};
use crate::classifier::odds::Label;
use crate::classifier::reference::points_outside;
use crate::classifier::scored::Scored;
use crate::classifier::select::Part;
use crate::classifier::turn::{Clause, Turn};
use crate::classifier::words::Note;
use crate::classifier::{subject, tone};

/// Groups whose words commit to something.
const COMMITTING: Cues = cues::CHOOSE | cues::DISMISS | cues::RULE | cues::ALWAYS | cues::LIMIT;
/// A sentence is recorded only below this probability of a hedge, without and with a word that commits.
const MOST_HEDGED: f32 = 0.06;
const MOST_HEDGED_IF_COMMITTING: f32 = 0.15;
/// From this confidence on, no word need commit.
const SURE_FROM: f32 = 0.9;
/// In words. A longer sentence tends to run several matters together.
const LONGEST: usize = 30;
/// In words. A longer turn is usually the specification of a task, whose rules end with it.
const LONGEST_REMARK: usize = 60;
/// In words. The model's confidence counts for more in turns as short as those that it learnt from.
const LONGEST_TRUSTED: usize = 35;

pub(crate) fn is_clear(scored: &Scored<'_>, part: &Part, finding: &Finding, statement: Range<usize>) -> bool {
    let turn = &scored.turn;
    let clauses = &part.clauses;
    let is_firm = match finding.subject {
        Subject::OpenQuestion => false,
        Subject::Goal => part.odds.share(&[Label::Goal]) >= 0.8,
        _ if part.is_requested => true,
        _ => {
            let most_hedged = if commits(turn, clauses) { MOST_HEDGED_IF_COMMITTING } else { MOST_HEDGED };
            part.odds.hedged().max(scored.odds(clauses).hedged()) < most_hedged && part.odds.share(&Label::FIRM) >= 0.7
        }
    };
    is_firm
        && finding.tone == Tone::Plain
        && !finding.statement.ends_with('…')
        && !tone::judge(scored, clauses).is_doubtful
        && is_whole(turn, clauses, statement.clone())
        && !is_of_the_moment(turn, clauses, statement.clone())
        && fits(turn, statement.clone(), finding.subject)
        && (part.is_requested || says_that_it_lasts(turn, clauses, statement, finding))
}

/// One sentence that needs no other.
fn is_whole(turn: &Turn<'_>, clauses: &Range<usize>, statement: Range<usize>) -> bool {
    let (sentences, tokens) = (turn.sentences_of(clauses), turn.tokens_of(clauses));
    // "In the tests:" limits the items below it, while "Rules:" does not.
    let is_limited = turn.sentences[sentences.start].introduction.is_some_and(|at| {
        let words = turn.tokens_of(&turn.sentences[at].clauses);
        turn.groups(words.clone()) & cues::LOCAL != 0 || turn.substance(words) > 1
    });
    let goes_on = turn.clauses.get(clauses.end).is_some_and(|next| {
        next.opening & (cues::CONTRAST | cues::OR) != 0
            || matches!(&*turn.tokens[next.tokens.start].text, "unless" | "only" | "nur")
    });
    let last = &turn.tokens[tokens.end - 1];
    let breaks_off = turn.notes[tokens.end - 1].cues & !cues::FUNCTION == cues::DEPENDENT
        && !last.capitalised
        && !last.is("only")
        && turn.text[..last.span.start].ends_with(' ');
    let is_unfinished = matches!(&*last.text, ":" | "," | "...") || breaks_off;
    // One word will do in "we don't do ads", though not in "we can't login".
    let is_our_refusal = turn.notes[statement.start].opens & cues::WE != 0
        && turn.denies(statement.clone())
        && !turn.tokens[statement.clone()].iter().any(|token| matches!(&*token.text, "cant" | "cannot"));
    let has_subject = turn.substance(statement.clone()) >= if is_our_refusal { 1 } else { 2 }
        || turn.names_technology(statement.clone());
    sentences.len() == 1
        && (2..=LONGEST).contains(&turn.length(statement.clone()))
        && has_subject
        && turn.notes[statement.start].opens & (cues::REASON | cues::OR) == 0
        && !(is_limited || goes_on || is_unfinished || points_outside(turn, statement))
}

/// Whether the sentence concerns the work in hand, or holds an order for it.
fn is_of_the_moment(turn: &Turn<'_>, clauses: &Range<usize>, statement: Range<usize>) -> bool {
    let groups = turn.groups(statement.clone());
    let is_standing = |at: usize| turn.clauses[at].cues & cues::ALWAYS != 0;
    // In "we use X here" the place is the project.
    let is_ours = groups & cues::WE != 0 && (groups & cues::SLOT != 0 || turn.names_technology(statement.clone()));
    // "Never again" and "always ask first" are not about now.
    let is_timeless = |at: usize| {
        groups & (cues::ALWAYS | cues::DISMISS) != 0 && matches!(&*turn.tokens[at].text, "again" | "first" | "先")
    };
    let is_local = |at: usize| {
        turn.notes[at].cues & (cues::LOCAL | cues::ALWAYS | cues::CHANGE) == cues::LOCAL
            && turn.groups(at..statement.end.min(at + 3)) & cues::PROJECT == 0
            && !(is_ours && turn.tokens[at].is("here") || is_timeless(at) || turn.notes[at].is_technology)
    };
    // The Chinese "we" holds an "I".
    let personal = if groups & (cues::CHOOSE | cues::DISMISS | cues::WE) == 0 { cues::ME } else { 0 };
    let is_general = groups & cues::ALWAYS != 0
        || turn.cues_of(clauses) & cues::FIRM != 0
        || groups & COMMITTING != 0 && groups & (cues::WE | cues::PROJECT) != 0;
    statement.clone().any(is_local)
        || clauses.clone().any(|at| tone::is_task(turn, at) && !is_standing(at))
        || groups & (cues::TROUBLE | cues::YOU | personal | cues::CHATTER) != 0 && !is_general
}

/// Whether the wording bears out the subject, so that nothing refused is recorded as chosen or the other way round.
fn fits(turn: &Turn<'_>, statement: Range<usize>, subject: Subject) -> bool {
    let first_pause = statement.clone().find(|at| turn.tokens[*at].is(",")).unwrap_or(statement.end);
    let pause = statement.clone().find(|at| turn.tokens[*at].is(",") && turn.substance(statement.start..*at) > 1);
    let opening = statement.start..pause.unwrap_or(statement.end);
    match subject {
        // "Hard pass, it is too slow" does not say on what.
        Subject::RuledOut => turn.denies(statement.clone()) && turn.substance(statement.start..first_pause) > 0,
        // "Once the lease ends, we move" is no choice yet.
        Subject::Choice if turn.notes[statement.start].opens & cues::SUBORDINATE != 0 => false,
        Subject::Choice => {
            // "The trial is no longer 14 days, we changed it to 21" refuses only what it replaces.
            let rest = opening.end..statement.end;
            let replaces = turn.groups(opening.clone()) & cues::CHANGE != 0
                && !turn.names_technology(opening.clone())
                && turn.substance(rest.clone()) > 0
                && !turn.denies(rest);
            !turn.denies(opening) || replaces || subject::chooses(turn, statement)
        }
        _ => true,
    }
}

fn commits(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    turn.cues_of(clauses) & COMMITTING != 0 || is_declared_firm(turn, clauses)
}

/// Whether the user calls the sentence final, in it or beside it: "Settled."
fn is_declared_firm(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    let confirms = |clause: &Clause| {
        clause.cues & (cues::FIRM | cues::RULE) != 0
            && (turn.substance(clause.tokens.clone()) == 0 || clause.opening & cues::ANAPHOR != 0)
    };
    // "It is", "fix" and "agreed" are in other groups too.
    let is_firm = |note: &Note| note.cues & (cues::FIRM | cues::CHOOSE | cues::ORDER | cues::YES) == cues::FIRM;
    [clauses.start.wrapping_sub(1), clauses.end].into_iter().filter_map(|at| turn.clauses.get(at)).any(confirms)
        || turn.notes[turn.tokens_of(clauses)].iter().any(is_firm)
}

/// Whether the sentence outlasts the task. The longer the turn, the more its words must say so.
fn says_that_it_lasts(turn: &Turn<'_>, clauses: &Range<usize>, statement: Range<usize>, finding: &Finding) -> bool {
    const WIDE: Cues = cues::PROJECT | cues::SLOT | cues::MARKET;
    let groups = turn.cues_of(clauses);
    let has = |wanted: Cues| groups & wanted != 0;
    let is_firm = is_declared_firm(turn, clauses);
    let names_tool = turn.names_technology(statement.clone());
    let is_wide = names_tool || has(WIDE);
    // "From now on" has fewer other uses than "ever".
    let is_idiom = turn.notes[statement.clone()].iter().any(|note| note.cues & !note.opens & cues::ALWAYS != 0);
    // "Use the logger, never print."
    let is_ban = |pair: &[Token<'_>]| pair[0].is(",") && pair[1].is("never");
    // "Never log tokens" is a rule, and "the spinner never stops" a bug report.
    let is_standing = has(cues::ALWAYS)
        && (turn.clauses[clauses.start].opening & cues::ALWAYS != 0
            || turn.notes[statement.start].opens & (cues::NO | cues::ALWAYS) != 0
            || turn.tokens[statement.clone()].windows(2).any(is_ban)
            || has(cues::RULE | cues::WE)
            || is_idiom
            || turn.tokens[statement.start].form == Form::Han);
    let length = turn.length(0..turn.tokens.len());
    let is_remark = length <= LONGEST_REMARK;
    // "Redis is not up" and "Redis is running" tell how things stand.
    let is_state = |pair: &[Token<'_>]| {
        matches!(&*pair[0].text, "isnt" | "arent" | "doesnt" | "didnt")
            || matches!(&*pair[0].text, "is" | "are") && (pair[1].is("not") || pair[1].text.ends_with("ing"))
    };
    let tells_state = !is_firm
        && !has(cues::RULE | cues::CHOOSE | cues::DISMISS | cues::WE | cues::FUTURE)
        && turn.tokens[statement.clone()].windows(2).any(is_state);
    // "No changes were made". As a token, "were" is also "we're".
    let tells_past = !commits(turn, clauses)
        && turn.tokens[statement.clone()].iter().any(|token| &turn.text[token.span.clone()] == "were");
    // "On Heroku" answers a question.
    let shortest = if turn.notes[statement.start].opens & cues::DEPENDENT == 0 { 3 } else { 6 };
    let is_fragment = turn.length(statement.clone()) < shortest;
    // "Let's get started" steers the work.
    let steers = !is_wide && turn.tokens[statement.clone()].iter().any(|token| token.is("lets") || token.is("let"));
    // "Always" is as common in bug reports as in rules.
    let is_sure =
        finding.confidence >= SURE_FROM || has(COMMITTING & !cues::ALWAYS) || is_firm || has(cues::WE) && is_wide;
    match finding.subject {
        Subject::Goal => has(cues::GOAL) && has(cues::PROJECT | cues::MARKET) && is_remark,
        _ if !is_remark => is_wide && (is_standing || is_firm && has(cues::WE)),
        _ if is_standing || is_firm && (is_wide || has(cues::WE | cues::CHOOSE | cues::DISMISS)) => true,
        _ if has(cues::DETAIL) && !is_wide && !has(cues::EVERY | cues::WE) => false,
        _ if has(cues::RULE) && (is_wide || has(cues::EVERY | cues::LIMIT | cues::WE)) => true,
        _ if has(cues::CHOOSE | cues::DISMISS) && (names_tool || has(cues::WE) && is_wide) => true,
        _ => {
            is_sure
                && length <= LONGEST_TRUSTED
                && !(turn.has_paste || tells_state || tells_past || is_fragment || steers)
        }
    }
}
