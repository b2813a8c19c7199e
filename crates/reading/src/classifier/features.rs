//! What the model sees of a turn. The trainer uses the same code.
//!
//! A turn is scored in windows: runs of clauses, sentences, pairs of sentences and, if it is short, the whole.
//! The model is linear, so each clause is hashed once into a bag, and a window is a weighted sum of bags.

use std::ops::Range;

use forge_language::{Form, hash};

use crate::classifier::cues::{self, Cues};
use crate::classifier::turn::{Clause, Turn};

const LONGEST_RUN: usize = 3;
const LONGEST_WHOLE_TURN: usize = 80;
/// How many clauses on each side of a window are its context.
const CONTEXT: usize = 4;
/// How many sentences at the end of the previous message a reply can refer to.
const PREVIOUS_SENTENCES: usize = 5;

pub struct Features {
    pub bags: Vec<Vec<u64>>,
    pub windows: Vec<Window>,
}

pub struct Window {
    pub(crate) clauses: Range<usize>,
    /// Where it lies in the turn.
    pub bytes: Range<usize>,
    /// Indexes of bags, each with the weight of its features.
    pub parts: Vec<(usize, f32)>,
}

/// Keeps equal words apart when they play different parts.
#[derive(Clone, Copy)]
enum Space {
    Word = 1,
    Outline,
    Skip,
    Letters,
    Context,
    Previous,
    Cue,
    CuePair,
    Opening,
    Before,
    After,
    AfterWithSubject,
    Around,
    Shape,
    Reply,
}

fn feature(space: Space, parts: &[u64]) -> u64 {
    parts.iter().fold(space as u64, |state, part| {
        let mixed = (state.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ (mixed >> 29)
    })
}

/// The feature of one word on its own.
pub fn word_feature(word: &str) -> u64 {
    feature(Space::Word, &[hash(0, word)])
}

impl Features {
    pub(crate) fn of(turn: &Turn<'_>, previous: Option<&Turn<'_>>) -> Self {
        let count = turn.clauses.len();
        let previous = previous.and_then(|previous| Some((previous, ending(previous)?)));
        // The bags are each clause as text, each clause as context, the previous message, then one for each window.
        let mut bags: Vec<_> = turn.clauses.iter().map(|clause| text_bag(turn, clause.tokens.clone())).collect();
        bags.extend(turn.clauses.iter().map(|clause| word_bag(turn, clause.tokens.clone(), Space::Context)));
        bags.push(previous.as_ref().map_or_else(Vec::new, |(previous, ending)| previous_bag(previous, ending)));
        let previous_cues = previous.map(|(previous, ending)| marks(previous, &ending));
        let turn_length = turn.length(0..turn.tokens.len());

        let mut windows = Vec::new();
        for clauses in runs(turn, turn_length) {
            let around = clauses.start.saturating_sub(CONTEXT)..count.min(clauses.end + CONTEXT);
            let context: Vec<_> = around.clone().filter(|at| !clauses.contains(at)).map(|at| count + at).collect();
            let answers = previous_cues.filter(|_| turn.clauses[clauses.start].sentence == 0);
            bags.push(window_bag(turn, &clauses, &around, turn_length, answers));
            let mut parts = Vec::new();
            let mut add = |indexes: &[usize], weight: f32| {
                let size: usize = indexes.iter().map(|at| bags[*at].len()).sum();
                parts.extend(indexes.iter().map(|at| (*at, weight / (size as f32 + 8.0).sqrt())));
            };
            add(&clauses.clone().collect::<Vec<_>>(), 1.0);
            add(&context, 0.3);
            add(&[bags.len() - 1], 0.5);
            if answers.is_some() {
                // The less a reply says itself, the more it takes from the message before.
                add(&[2 * count], if turn.substance(turn.tokens_of(&clauses)) <= 2 { 0.9 } else { 0.4 });
            }
            windows.push(Window { bytes: turn.bytes_of(&clauses), clauses, parts });
        }
        Self { bags, windows }
    }
}

/// The clauses of each window, in order.
fn runs(turn: &Turn<'_>, turn_length: usize) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    for (index, sentence) in turn.sentences.iter().enumerate() {
        let Range { start, end } = sentence.clauses;
        runs.extend((start..end).flat_map(|from| (from + 1..=end.min(from + LONGEST_RUN)).map(move |to| from..to)));
        runs.push(start..end);
        runs.extend(turn.sentences.get(index + 1).map(|next| start..next.clauses.end));
    }
    if turn_length <= LONGEST_WHOLE_TURN && !turn.clauses.is_empty() {
        runs.push(0..turn.clauses.len());
    }
    runs.sort_by_key(|run| (run.start, run.end));
    runs.dedup();
    runs
}

/// The clauses at the end of a message.
fn ending(message: &Turn<'_>) -> Option<Range<usize>> {
    let count = message.sentences.len();
    (count > 0).then(|| message.clauses_of(&(count.saturating_sub(PREVIOUS_SENTENCES)..count)))
}

/// A token as itself, or as a placeholder where its identity would only teach the model its training topics.
fn word(turn: &Turn<'_>, at: usize) -> u64 {
    match turn.tokens[at].form {
        _ if turn.notes[at].is_technology => hash(0, "<technology>"),
        Form::Number => hash(0, "<number>"),
        _ => hash(0, &turn.tokens[at].text),
    }
}

/// A token in a sentence's outline: its group, itself if it is a small word, or else a blank.
fn outline(turn: &Turn<'_>, at: usize) -> u64 {
    let token = &turn.tokens[at];
    let note = turn.notes[at];
    match cues::each(note.cues & !cues::GRAMMAR).next() {
        _ if note.is_technology => word(turn, at),
        Some(group) => group,
        None if note.cues != 0 || matches!(token.form, Form::Mark | Form::Number) => word(turn, at),
        None if token.text.starts_with('<') => word(turn, at),
        None => hash(0, "<blank>"),
    }
}

fn text_bag(turn: &Turn<'_>, tokens: Range<usize>) -> Vec<u64> {
    let kept = || tokens.clone().filter(|at| !turn.notes[*at].continues_name);
    let bounded = |items: Vec<u64>| [vec![hash(0, "<start>")], items, vec![hash(0, "<end>")]].concat();
    let spoken = || kept().filter(|at| at + 1 < tokens.end || !turn.tokens[*at].is("."));
    let words = bounded(spoken().map(|at| word(turn, at)).collect());
    let mut outlines = bounded(spoken().map(|at| outline(turn, at)).collect());
    outlines.dedup();

    let mut bag = Vec::with_capacity(words.len() * 12);
    bag.extend(words[1..words.len() - 1].iter().map(|word| feature(Space::Word, &[*word])));
    for size in 2..=3 {
        bag.extend(words.windows(size).map(|gram| feature(Space::Word, gram)));
        bag.extend(outlines.windows(size).map(|gram| feature(Space::Outline, gram)));
    }
    for gap in 3..=4 {
        bag.extend(outlines.windows(gap).map(|gram| feature(Space::Skip, &[gram[0], gram[gap - 1]])));
    }
    for at in kept().filter(|at| turn.tokens[*at].form == Form::Word && !turn.notes[*at].is_technology) {
        let text = &turn.tokens[at].text;
        if (4..30).contains(&text.len()) && !text.starts_with('<') {
            // Stems, endings and typing errors.
            let letters = [b"^", text.as_bytes(), b"$"].concat();
            let packed = |gram: &[u8]| gram.iter().fold(0, |all, byte| all << 8 | u64::from(*byte));
            bag.extend(letters.windows(4).map(|gram| feature(Space::Letters, &[packed(gram)])));
        }
    }
    bag.sort_unstable();
    bag.dedup();
    bag
}

fn word_bag(turn: &Turn<'_>, tokens: Range<usize>, space: Space) -> Vec<u64> {
    tokens.map(|at| feature(space, &[word(turn, at)])).collect()
}

fn previous_bag(previous: &Turn<'_>, ending: &Range<usize>) -> Vec<u64> {
    let tokens = previous.tokens_of(ending);
    let mut bag = word_bag(previous, tokens.clone(), Space::Previous);
    let outlines: Vec<_> = tokens.clone().map(|at| outline(previous, at)).collect();
    bag.extend(outlines.windows(2).map(|gram| feature(Space::Previous, gram)));
    // What marks a statement as lasting marks a proposal so too.
    bag.extend(word_bag(previous, tokens, Space::Word));
    for cue in cues::each(marks(previous, ending)) {
        bag.extend([feature(Space::Previous, &[cue]), feature(Space::Cue, &[cue])]);
    }
    bag
}

/// The groups in some clauses, with the top bits standing for facts that no word list holds.
fn marks(turn: &Turn<'_>, clauses: &Range<usize>) -> Cues {
    if clauses.is_empty() {
        return 0;
    }
    let range = turn.tokens_of(clauses);
    let tokens = &turn.tokens[range.clone()];
    let opening = turn.clauses[clauses.start].opening;
    let facts = [
        turn.names_technology(range.clone()),
        tokens.iter().any(|token| token.is("?")),
        tokens.iter().any(|token| token.form == Form::Number),
        tokens.iter().any(|token| token.text.len() > 1 && token.text.starts_with('<')),
        opening & cues::ORDER != 0,
        opening & cues::ASKING != 0,
        turn.substance(range) == 0,
    ];
    let groups = turn.cues_of(clauses) & !(cues::FUNCTION | cues::DEPENDENT | cues::LINK | cues::LITERAL);
    facts.iter().enumerate().fold(groups, |all, (index, fact)| all | u64::from(*fact) << (63 - index))
}

fn window_bag(
    turn: &Turn<'_>,
    clauses: &Range<usize>,
    around: &Range<usize>,
    turn_length: usize,
    previous: Option<Cues>,
) -> Vec<u64> {
    let own = cues::each(marks(turn, clauses));
    let before = marks(turn, &(clauses.start.saturating_sub(1)..clauses.start));
    let after = marks(turn, &(clauses.end..around.end.min(clauses.end + 1)));
    let others = marks(turn, &(around.start..clauses.start)) | marks(turn, &(clauses.end..around.end));
    let mut bag = Vec::new();
    for (index, cue) in own.clone().enumerate() {
        bag.push(feature(Space::Cue, &[cue]));
        bag.extend(own.clone().take(index).map(|other| feature(Space::CuePair, &[other, cue])));
    }
    let opening = turn.clauses[clauses.start].opening;
    // A hedge in the next clause means less if that clause has a subject of its own.
    let has_subject = |next: &Clause| {
        (next.cues & cues::SLOT != 0 || turn.names_technology(next.tokens.clone()))
            && next.opening & (cues::OR | cues::CONDITION) == 0
    };
    let following =
        if turn.clauses.get(clauses.end).is_some_and(has_subject) { Space::AfterWithSubject } else { Space::After };
    for (space, groups) in
        [(Space::Opening, opening), (Space::Before, before), (following, after), (Space::Around, others)]
    {
        bag.extend(cues::each(groups).map(|cue| feature(space, &[cue])));
    }
    if let Some(previous) = previous {
        let answer = cues::YES | cues::NO | cues::ORDINAL | cues::HEDGE | cues::UNSETTLED | cues::FIRM | cues::ALWAYS;
        for cue in cues::each(turn.cues_of(clauses) & answer) {
            bag.push(feature(Space::Reply, &[cue]));
            bag.extend(cues::each(previous).map(|other| feature(Space::Reply, &[cue, other])));
        }
    }

    let scale = |count: usize| u64::from((count * count + 1).ilog2());
    let (tokens, sentences) = (turn.tokens_of(clauses), turn.sentences_of(clauses));
    let whole = turn.clauses_of(&sentences);
    let shape = [
        scale(turn.length(tokens.clone())),
        scale(turn.substance(tokens)) * 2 + u64::from(previous.is_some()),
        scale(turn_length),
        sentences.len().min(3) as u64,
        u64::from(whole.start < clauses.start) * 2 + u64::from(clauses.end < whole.end),
        u64::from(clauses.start == 0) * 2 + u64::from(clauses.end == turn.clauses.len()),
        u64::from(turn.has_paste),
        u64::from(turn.sentences[sentences.start].introduction.is_some()),
    ];
    bag.extend(shape.iter().zip(0..).map(|(value, index)| feature(Space::Shape, &[index, *value])));
    bag
}
