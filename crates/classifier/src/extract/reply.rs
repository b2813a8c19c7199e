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
pub(super) fn is_reply(turn: &Turn<'_>, clauses: &Range<usize>, previous: &Turn<'_>) -> bool {
    let tokens = turn.tokens_of(clauses);
    let substance = turn.substance(tokens.clone());
    let answers = turn.clauses[0].opening & (cues::YES | cues::NO) != 0 || turn.clauses[0].cues & cues::ORDINAL != 0;
    let is_echoed = |at: usize| previous.tokens.iter().any(|token| token.text == turn.tokens[at].text);
    let names_own = tokens.clone().any(|at| turn.notes[at].is_technology && !is_echoed(at));
    let echoes = tokens.clone().any(|at| turn.is_content(at) && is_echoed(at));
    let points_back = turn.cues_of(clauses) & (cues::ANAPHOR | cues::ORDINAL) != 0;
    let most = match () {
        () if names_own => 1,
        () if echoes => 2,
        () if answers || points_back => 4,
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
    let whole = statement::capitalised(proposal.render(proposal.tokens.clone()).trim_end_matches(['吗', '呢']));
    let answer =
        |statement, options, is_evident| Some(Answer { statement, proposal: proposal.clone(), options, is_evident });

    if subject == Subject::OpenQuestion {
        return answer(whole + if is_question { "?" } else { "" }, names, true);
    }
    let refuses = turn.clauses[0].opening & cues::NO != 0 && turn.clauses[0].opening & cues::YES == 0;
    let is_denial = proposal.tokens.clone().any(|at| previous.notes[at].cues & (cues::NEGATION | cues::DISMISS) != 0);
    if let Some(index) = chosen(reply, previous, &offered).filter(|_| names.len() == offered.len()) {
        let text = with_only(&proposal, &offered, index);
        let mut others = names;
        others.remove(index);
        return match subject {
            Subject::RuledOut => answer(statement::ruled_out(turn, &text), Vec::new(), false),
            _ => answer(text, others, !refuses),
        };
    }
    let own = statement::tidied(reply.clone(), true);
    let adds_name = reply.tokens.clone().any(|at| {
        (turn.notes[at].is_technology || turn.tokens[at].form == Form::Number)
            && previous.tokens.iter().all(|token| token.text != turn.tokens[at].text)
    });
    match () {
        () if asks_openly => answer(format!("{whole}? {own}"), Vec::new(), turn.substance(reply.tokens.clone()) > 0),
        () if adds_name => answer(format!("{own} ({whole})"), Vec::new(), false),
        () if (refuses || subject == Subject::RuledOut) && !is_denial => {
            answer(statement::ruled_out(turn, &whole), Vec::new(), subject == Subject::RuledOut)
        }
        () => answer(whole, Vec::new(), offered.is_empty() && !refuses),
    }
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
            let topic = proposal.render(starts.take_while(|start| *start <= colon).last().unwrap_or(0)..colon);
            format!("{} ({topic})", statement::capitalised(&option))
        }
        None if proposal.tokens.start <= first && last <= proposal.tokens.end => {
            let is_connective = |at: &usize| matches!(&*previous.tokens[*at].text, "either" | "between" | "entweder");
            let before = (proposal.tokens.start..first).filter(|at| !is_connective(at));
            let parts = [proposal.render(before), option, proposal.render(last..proposal.tokens.end)];
            parts.join(" ").trim().replace(" ,", ",")
        }
        None => option,
    };
    statement::capitalised(&text)
}
