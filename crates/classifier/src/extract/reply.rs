//! Takes the statement of a reply, such as "yes, go with that", from the message that it answers.

use std::ops::Range;

use forge_language::Form;

use super::wording::{self, Excerpt};
use super::{options, statement};
use crate::cues;
use crate::finding::Subject;
use crate::select::leans_back;
use crate::turn::Turn;

pub(super) struct Answer<'a> {
    pub(super) statement: String,
    pub(super) proposal: Excerpt<'a>,
    pub(super) options: Vec<String>,
    /// It is evident what the reply accepts or refuses.
    pub(super) is_evident: bool,
}

/// Whether the clauses make no sense without the message before.
pub(super) fn is_reply(turn: &Turn<'_>, clauses: &Range<usize>) -> bool {
    let tokens = turn.tokens_of(clauses);
    let (substance, groups) = (turn.substance(tokens.clone()), turn.cues_of(clauses));
    let answers = turn.clauses[0].opening & (cues::YES | cues::NO) != 0;
    let is_sentence = turn.length(tokens.clone()) >= 6 && groups & cues::ORDINAL == 0;
    let most = match () {
        () if is_sentence && turn.names_technology(tokens) => 0,
        () if leans_back(turn, clauses) || groups & cues::ORDINAL != 0 => 4,
        () if answers || groups & cues::ANAPHOR != 0 => 3,
        () => 2,
    };
    turn.clauses[clauses.start].sentence <= 1 && substance <= most
}

pub(super) fn answer<'a>(reply: &Excerpt<'_>, previous: &'a Turn<'a>, subject: Subject) -> Option<Answer<'a>> {
    let turn = reply.turn;
    let listed = listed_options(previous);
    let mut proposal = Excerpt::new(previous, previous.tokens_of(&proposal(previous)?));
    let is_question = previous.tokens[proposal.tokens.end - 1].is("?");
    let asks_openly = is_question && asks_openly(previous, &proposal.tokens);
    proposal.tokens = proposal.trim(proposal.tokens.clone());
    statement::drop_openings(&mut proposal, wording::LEAD_IN | wording::PROPOSAL);
    let offered = if listed.len() >= 2 { listed } else { offered_in(&proposal) };
    let names: Vec<_> = offered.iter().filter_map(|option| proposal.text_of(option.clone())).collect();
    let whole = statement::capitalised(&without_modal(&proposal, proposal.tokens.clone()));
    // A question that still starts with its verb stays a question, and gets the answer added.
    let stays_question = is_question
        && !proposal.tokens.is_empty()
        && proposal.phrase_at(proposal.tokens.start, wording::AUXILIARY).is_some();
    let answer =
        |statement, options, is_evident| Some(Answer { statement, proposal: proposal.clone(), options, is_evident });

    if subject == Subject::OpenQuestion {
        return answer(whole + if is_question { "?" } else { "" }, names, true);
    }
    let says_no = turn.clauses[0].opening & (cues::NO | cues::YES) == cues::NO;
    let refuses = says_no || subject == Subject::RuledOut;
    if let Some(index) = chosen(reply, previous, &offered).filter(|_| names.len() == offered.len() && !refuses) {
        let mut others = names;
        others.remove(index);
        return answer(with_only(&proposal, &offered, index), others, !turn.denies(reply.tokens.clone()));
    }
    let own = statement::tidied(reply.clone(), true);
    let adds_value = reply.tokens.clone().any(|at| {
        (turn.notes[at].is_technology || turn.tokens[at].form == Form::Number)
            && previous.tokens.iter().all(|token| token.text != turn.tokens[at].text)
    });
    // A yes or no to "Should I never ...?" can mean either.
    let is_denial = previous.denies(proposal.tokens.clone());
    let (statement, is_evident) = match () {
        () if asks_openly => (format!("{whole}? {own}"), turn.substance(reply.tokens.clone()) > 0),
        () if adds_value => (format!("{own} ({whole})"), false),
        () if refuses && !is_denial => {
            (statement::ruled_out(turn, &whole), subject == Subject::RuledOut && offered.is_empty())
        }
        () if stays_question => (format!("{whole}? {own}"), offered.is_empty()),
        () => (whole, offered.is_empty() && !says_no),
    };
    answer(statement, Vec::new(), is_evident)
}

/// Leaves out the "I'd" of "For search I'd use X", and a Chinese question particle.
fn without_modal(proposal: &Excerpt<'_>, tokens: Range<usize>) -> String {
    let has_topic = !tokens.is_empty() && proposal.turn.tokens[tokens.start].is("for");
    let modal = proposal.phrases(wording::PROPOSAL).next().filter(|_| has_topic).unwrap_or_default();
    proposal.render(tokens.filter(|at| !modal.contains(at))).trim_end_matches(['吗', '呢']).to_owned()
}

/// The clauses of the sentence that proposes. A closing "Shall I go ahead?" only points at it.
fn proposal(previous: &Turn<'_>) -> Option<Range<usize>> {
    let last = previous.sentences.len().checked_sub(1)?;
    let weight = |at: &usize| {
        let clauses = &previous.sentences[*at].clauses;
        let tokens = previous.tokens_of(clauses);
        let substance = previous.substance(tokens.clone());
        let points_back =
            leans_back(previous, clauses) || substance <= 2 && previous.cues_of(clauses) & cues::ANAPHOR != 0;
        let has_subject = previous.names_technology(tokens.clone()) || substance >= 2 && !points_back;
        let proposes = previous.tokens[tokens.end - 1].is("?") || Excerpt::new(previous, tokens).has(wording::PROPOSAL);
        (has_subject, proposes && has_subject, substance > 0)
    };
    Some(previous.sentences[(last.saturating_sub(3)..=last).max_by_key(weight)?].clauses.clone())
}

/// Whether a question wants more than yes or no.
fn asks_openly(previous: &Turn<'_>, tokens: &Range<usize>) -> bool {
    let words = &previous.tokens[tokens.clone()];
    let opens =
        matches!(&*words[0].text, "what" | "whats" | "which" | "where" | "who" | "how" | "when" | "wo" | "wie" | "was")
            || words[0].text.starts_with("welch");
    opens && !words.get(1).is_some_and(|word| word.is("about"))
        || words.iter().any(|word| word.is("哪") || word.is("什"))
}

/// Options that are numbered or lettered, in one line or as a list.
fn listed_options(previous: &Turn<'_>) -> Vec<Range<usize>> {
    let tokens = &previous.tokens;
    let items: Vec<_> = previous.sentences.iter().filter(|sentence| sentence.starts_item).collect();
    if items.len() >= 2 {
        return items.iter().map(|item| previous.tokens_of(&item.clauses)).collect();
    }
    let marks = |at: usize, label: &str| {
        let next = tokens.get(at + 1);
        let is_closed = next.is_some_and(|next| matches!(&*next.text, ")" | ":" | "是"));
        let is_letter = tokens[at].capitalised && at > 0 && tokens[at - 1].form != Form::Word;
        tokens[at].is(label) && (is_closed || is_letter)
    };
    for labels in [["a", "b", "c"], ["1", "2", "3"], ["一", "二", "三"]] {
        let mut starts: Vec<usize> = Vec::new();
        for label in labels {
            let Some(at) = (starts.last().map_or(0, |last| last + 2)..tokens.len()).find(|at| marks(*at, label)) else {
                break;
            };
            starts.push(at);
        }
        if starts.len() >= 2 {
            return starts
                .iter()
                .enumerate()
                .map(|(index, start)| labelled(previous, *start, starts.get(index + 1).copied()))
                .collect();
        }
    }
    Vec::new()
}

/// The option after the label at `label`, up to the next label or the end of its sentence.
fn labelled(previous: &Turn<'_>, label: usize, next: Option<usize>) -> Range<usize> {
    let tokens = &previous.tokens;
    let start =
        label + 1 + usize::from(tokens.get(label + 1).is_some_and(|mark| matches!(&*mark.text, ")" | ":" | "是")));
    let mut ends = previous.sentences.iter().map(|sentence| previous.tokens_of(&sentence.clauses).end);
    let mut end = ends.find(|end| *end > start).unwrap_or(start).min(next.unwrap_or(usize::MAX)).max(start);
    while end > start
        && (previous.notes[end - 1].cues & (cues::OR | cues::ORDINAL) != 0
            || tokens[end - 1].is("(")
            || tokens[end - 1].is("and"))
    {
        end -= 1;
    }
    start..end
}

/// The options in "A or B". After a colon they are the whole of each side.
fn offered_in(proposal: &Excerpt<'_>) -> Vec<Range<usize>> {
    let mut offered = options::weighed(proposal);
    let colon = proposal.tokens.clone().find(|at| proposal.turn.tokens[*at].is(":"));
    if let (Some(colon), [first, second]) = (colon, offered.as_mut_slice())
        && colon < first.start
    {
        (first.start, second.end) = (colon + 1, proposal.tokens.end);
    }
    offered
}

fn chosen(reply: &Excerpt<'_>, previous: &Turn<'_>, offered: &[Range<usize>]) -> Option<usize> {
    let turn = reply.turn;
    let last = offered.len().checked_sub(1)?;
    let shared = |option: &Range<usize>| {
        let is_in_option =
            |at: &usize| previous.tokens[option.clone()].iter().any(|token| token.text == turn.tokens[*at].text);
        reply.tokens.clone().filter(|at| turn.is_content(*at)).filter(is_in_option).count()
    };
    let most = offered.iter().map(shared).max()?;
    let mut named = (0..=last).filter(|index| shared(&offered[*index]) == most);
    if let (Some(index), None) = (named.next(), named.next()) {
        return Some(index);
    }
    let opening = Excerpt::new(turn, 0..turn.clauses[0].tokens.end);
    let has_label = |labels: [&str; 2]| {
        opening.tokens.clone().any(|at| {
            let is_article = turn.tokens[at].is("a")
                && !turn.tokens[at].capitalised
                && at + 1 < opening.tokens.end
                && !opening.is_pause(at + 1);
            labels.contains(&&*turn.tokens[at].text) && !is_article
        })
    };
    let places = [(wording::SECOND, ["b", "2"], 1), (wording::THIRD, ["c", "3"], 2), (wording::FIRST, ["a", "1"], 0)];
    let place = places.into_iter().find(|(words, labels, _)| opening.has(*words) || has_label(*labels));
    place.map(|(_, _, index)| index).or(opening.has(wording::LAST).then_some(last)).filter(|index| *index <= last)
}

/// The proposal with one option left in it.
fn with_only(proposal: &Excerpt<'_>, offered: &[Range<usize>], index: usize) -> String {
    let previous = proposal.turn;
    let (first, last) = (offered[0].start, offered[offered.len() - 1].end);
    let option = proposal.render(proposal.trim(offered[index].clone()));
    let colon = (0..first).rfind(|at| previous.tokens[*at].is(":")).filter(|colon| first - colon <= 4);
    let text = match colon {
        Some(colon) => {
            let starts = previous.sentences.iter().map(|sentence| previous.tokens_of(&sentence.clauses).start);
            let mut topic =
                Excerpt::new(previous, starts.take_while(|start| *start <= colon).last().unwrap_or(0)..colon);
            statement::drop_openings(&mut topic, wording::LEAD_IN | wording::OPTIONS_OPENING);
            let topic = topic.render(topic.tokens.clone());
            format!("{option} ({topic})")
        }
        None if proposal.tokens.start <= first && last <= proposal.tokens.end => {
            let is_connective = |at: &usize| matches!(&*previous.tokens[*at].text, "either" | "between" | "entweder");
            let stem = proposal.tokens.start..(proposal.tokens.start..first).find(is_connective).unwrap_or(first);
            // What follows the last option belongs to all of them only after a name, or if it says what they are for.
            let is_shared = index + 1 == offered.len()
                || previous.notes[last - 1].is_technology
                || previous.tokens.get(last).is_some_and(|next| next.is("for"));
            let rest = if is_shared { last..proposal.tokens.end } else { last..last };
            [without_modal(proposal, stem), option, proposal.render(rest)].join(" ").trim().replace(" ,", ",")
        }
        None => option,
    };
    statement::capitalised(&text)
}
