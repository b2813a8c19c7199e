//! Makes near pairs out of firm turns. With an ending that takes it back, one becomes a leaning; with a leaning on
//! another matter beside it, it stays firm. The model learns from these which hedges count.

use forge_language::technology::Technology;
use forge_reading::classifier::training::Label;

use crate::corpus::{self, Turn};
use crate::fit::Random;

const TAILS: &str = include_str!("../../training/tails.list");
const FRAMES: &str = include_str!("../../training/frames.list");
const JOBS: &str = "billing, search, the queue, the back end, the mobile app, logging, all uploads, the admin site, \
    user accounts, the ledger, reports, the public site, hosting, sessions, the inventory, email, the scheduler, metrics";
/// One in this many firm sentences is used.
const TAKEN_BACK_EVERY: usize = 4;
const MIXED_EVERY: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    English,
    German,
    Chinese,
}

fn language(text: &str) -> Language {
    const GERMAN: &str = "der das und wir ich ist nicht für mit auf ein noch aber den oder jedenfalls heute";
    let is_german = |word: &str| GERMAN.split(' ').any(|known| word.eq_ignore_ascii_case(known));
    match () {
        () if text.contains(|c| ('\u{4e00}'..='\u{9fff}').contains(&c)) => Language::Chinese,
        () if text.split([' ', ',', '.']).any(is_german) => Language::German,
        () => Language::English,
    }
}

pub(crate) fn turns(given: &[&Turn], random: &mut Random) -> Vec<Turn> {
    let lone = |labels: &[Label]| -> Vec<&Turn> {
        let is_lone = |turn: &&Turn| turn.previous.is_none() && turn.marked.is_empty() && !turn.text.contains(". ");
        given.iter().copied().filter(|turn| labels.contains(&turn.label)).filter(is_lone).collect()
    };
    let firm = lone(&[Label::Decision, Label::Constraint, Label::Rejection]);
    let hedged = lone(&[Label::Leaning, Label::Open]);
    let mut made = Vec::new();
    for (index, turn) in firm.iter().enumerate() {
        let own = language(&turn.text);
        let start = turn.text.trim_end_matches(['.', '。']);
        if index % TAKEN_BACK_EVERY == 0 {
            let tails: Vec<_> = TAILS.lines().filter(|tail| !tail.starts_with('#') && language(tail) == own).collect();
            let text = format!("{start}. {}", tails[random.below(tails.len())]);
            made.push(Turn {
                marked: vec![(0..text.len(), Label::Leaning)],
                text,
                previous: None,
                label: Label::Leaning,
            });
        }
        if index % MIXED_EVERY == 0 {
            let others: Vec<_> = hedged.iter().filter(|other| language(&other.text) == own).collect();
            let other = others[random.below(others.len())];
            let joint = if own == Language::English { [". ", ", but ", "; "][random.below(3)] } else { ". " };
            let text = format!("{start}{joint}{}", other.text);
            let marked = vec![(0..start.len(), turn.label), (start.len() + joint.len()..text.len(), other.label)];
            made.push(Turn { text, marked, previous: None, label: turn.label });
        }
    }
    made
}

/// Plain commitments in the usual words. Written turns avoid those words except before a hedge, and from them alone
/// the model would take "we'll use" for one.
pub(crate) fn plain_turns(random: &mut Random) -> Vec<Turn> {
    let (names, jobs): (Vec<_>, Vec<_>) =
        (Technology::all().map(Technology::name).collect(), JOBS.split(", ").collect());
    let frames = FRAMES.lines().filter_map(|line| line.split_once(' '));
    let frames = frames.filter_map(|(code, frame)| Some((corpus::label(code)?, frame)));
    let fill = |(label, frame): (Label, &str)| {
        let text = frame.replace("{}", names[random.below(names.len())]).replace("[]", jobs[random.below(jobs.len())]);
        Turn { text: text + ["", "."][random.below(2)], previous: None, label, marked: Vec::new() }
    };
    frames.flat_map(|frame| [frame; 2]).map(fill).collect()
}
