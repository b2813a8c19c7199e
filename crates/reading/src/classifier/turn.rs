//! A turn as sentences, clauses and words.

use std::ops::Range;

use forge_language::{Form, Token};

use crate::classifier::cues::{self, Cues};
use crate::classifier::prose::{self, Line, Prose};
use crate::classifier::words::{self, Note};

/// A clause has at least this many words, so that a list or an interjection stays with its sentence.
const SHORTEST_CLAUSE: usize = 3;
const MOST_PROSE: usize = 32 * 1024;
/// Ordinary prose reaches its limit in bytes first.
const MOST_CLAUSES: usize = 800;
const ABBREVIATIONS: &[&str] = &["vs", "eg", "ie", "approx", "incl", "bzw", "ca", "evtl", "ggf", "dr", "mr", "inkl"];

/// A dot before one of these marks a day, as in "am 3. März".
#[rustfmt::skip]
const GERMAN_MONTHS: &[&str] = &[
    "januar", "februar", "märz", "april", "mai", "juni", "juli", "august", "september", "oktober", "november", "dezember",
];

pub(crate) struct Turn<'a> {
    pub(crate) text: &'a str,
    pub(crate) tokens: Vec<Token<'a>>,
    /// One for each token.
    pub(crate) notes: Vec<Note>,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) sentences: Vec<Sentence>,
    pub(crate) has_paste: bool,
}

pub(crate) struct Clause {
    pub(crate) tokens: Range<usize>,
    pub(crate) sentence: usize,
    pub(crate) cues: Cues,
    /// The groups of its first word, and of the first after any "and", "so" or "now".
    pub(crate) opening: Cues,
    pub(crate) asks: bool,
}

pub(crate) struct Sentence {
    pub(crate) clauses: Range<usize>,
    /// The sentence, ending in a colon, that introduces the list or block which holds this one.
    pub(crate) introduction: Option<usize>,
}

impl<'a> Turn<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        Self::of(text, prose::find(text).typed(text, MOST_PROSE))
    }

    pub(crate) fn of(text: &'a str, prose: Prose) -> Self {
        let mut turn = Self {
            text,
            tokens: Vec::new(),
            notes: Vec::new(),
            clauses: Vec::new(),
            sentences: Vec::new(),
            has_paste: prose.has_paste,
        };
        let mut introduction = None;
        for line in unwrapped(text, prose.lines) {
            let start = turn.tokens.len();
            let gap = turn.tokens.last().map_or("", |last| &text[last.span.end..line.span.start]);
            let follows_colon = turn.tokens.last().is_some_and(|last| last.is(":"));
            if follows_colon && (line.is_item || gap.trim().is_empty()) {
                introduction = turn.sentences.len().checked_sub(1);
            } else if !line.is_item && gap.matches('\n').count() > 1 {
                introduction = None;
            }
            turn.tokens.extend(words::split(text, line.span));
            turn.notes.extend(words::annotate(&turn.tokens[start..]));
            turn.add_sentences(start, introduction);
        }
        let too_many = turn.sentences.iter().position(|sentence| sentence.clauses.end > MOST_CLAUSES);
        if prose.is_cut || too_many.is_some() {
            // The last sentence is incomplete, and may be the hedge of the one before.
            turn.sentences.truncate(too_many.map_or(turn.sentences.len(), |at| at + 1).saturating_sub(2));
            turn.clauses.truncate(turn.sentences.last().map_or(0, |last| last.clauses.end));
        }
        turn
    }

    fn add_sentences(&mut self, mut start: usize, introduction: Option<usize>) {
        for end in start + 1..=self.tokens.len() {
            if end == self.tokens.len() || self.ends_sentence(end - 1) {
                let first = self.clauses.len();
                self.add_clauses(start..end);
                self.sentences.push(Sentence { clauses: first..self.clauses.len(), introduction });
                start = end;
            }
        }
    }

    fn ends_sentence(&self, at: usize) -> bool {
        let mark = &self.tokens[at];
        let next = &self.tokens[at + 1];
        let is_stop = |token: &Token<'_>| matches!(&*token.text, "." | "!" | "?");
        if !is_stop(mark) || is_stop(next) || next.is(")") {
            return false;
        }
        let before = at.checked_sub(1).map(|before| &self.tokens[before]);
        let is_abbreviation = before.is_some_and(|before| {
            let is_initial =
                before.form == Form::Word && before.text.len() == 1 && at > 1 && self.tokens[at - 2].is(".");
            let is_day = before.form == Form::Number && next.capitalised && GERMAN_MONTHS.contains(&&*next.text);
            is_initial || is_day || before.is("z") || ABBREVIATIONS.contains(&&*before.text)
        });
        let is_spaced = mark.span.end < next.span.start || mark.span.len() > 1 || next.form == Form::Han;
        is_spaced && !(mark.is(".") && is_abbreviation)
    }

    fn add_clauses(&mut self, sentence: Range<usize>) {
        let mut start = sentence.start;
        for end in sentence.start + 1..=sentence.end {
            if end == sentence.end || self.is_clause_boundary(start, end, sentence.end) {
                let notes = &self.notes[start..end];
                let first_word = (start..end).find(|at| !self.is_filler(*at)).unwrap_or(start);
                let opening = notes[0].opens | self.notes[first_word].opens;
                let is_unmarked_question = start == sentence.start
                    && opening & cues::ASKING != 0
                    && !matches!(&*self.tokens[sentence.end - 1].text, "." | "!");
                self.clauses.push(Clause {
                    tokens: start..end,
                    sentence: self.sentences.len(),
                    cues: notes.iter().fold(0, |all, note| all | note.cues),
                    opening,
                    asks: is_unmarked_question
                        || self.tokens[start..end].iter().any(|token| token.is("?") || token.is("吗")),
                });
                start = end;
            }
        }
    }

    pub(crate) fn is_filler(&self, at: usize) -> bool {
        self.tokens[at].form == Form::Mark
            || matches!(&*self.tokens[at].text, "and" | "so" | "now" | "then" | "also" | "just" | "ok" | "und")
    }

    fn is_clause_boundary(&self, start: usize, at: usize, end: usize) -> bool {
        let before = &self.tokens[at - 1];
        let opens = self.notes[at].opens;
        let is_dash = before.is("-") && before.span.end < self.tokens[at].span.start;
        let is_pause = is_dash || matches!(&*before.text, "," | ";" | ":" | "—" | "...");
        let joins_clauses = self.tokens[at].is("and")
            && at + 1 < end
            && self.notes[at + 1].opens & (cues::WE | cues::ME | cues::HEDGE | cues::REQUEST | cues::EVERY) != 0;
        // With no comma before it, "so" gives a purpose.
        let is_link = opens & cues::LINK != 0 && !self.tokens[at].is("so") && self.notes[at - 1].cues & cues::LINK == 0
            || joins_clauses;
        let continues_list = || {
            let after_name = (at + 1..end).find(|at| !self.notes[*at].continues_name).map(|at| &*self.tokens[at].text);
            let is_between_names = at > 1 && self.notes[at - 2].is_technology && self.notes[at].is_technology;
            is_between_names && matches!(after_name, Some("," | "or" | "and" | "oder" | "und"))
        };
        if !is_pause && !is_link || before.is(",") && continues_list() || &self.text[before.span.clone()] == "、" {
            return false;
        }
        let is_dependent = opens & (cues::DEPENDENT | cues::CONDITION | cues::REASON) != 0 && !before.is(";");
        let awaits_main_clause = self.notes[start].opens & (cues::CONDITION | cues::SUBORDINATE) != 0
            && !self.tokens[start..at - 1].iter().any(|token| token.is(","));
        let next_pause = (at..end.min(at + 12)).find(|at| self.tokens[*at].is(",")).unwrap_or(end.min(at + 12));
        !is_dependent
            && self.length(start.max(at.saturating_sub(12))..at) >= SHORTEST_CLAUSE
            && self.length(at..next_pause) >= SHORTEST_CLAUSE
            && !awaits_main_clause
    }

    /// The number of words among `tokens`. Two Chinese characters count as one.
    pub(crate) fn length(&self, tokens: Range<usize>) -> usize {
        self.count(tokens, |_| true)
    }

    /// The number of words among `tokens` that could be a statement's subject.
    pub(crate) fn substance(&self, tokens: Range<usize>) -> usize {
        self.count(tokens, |at| self.is_content(at))
    }

    pub(crate) fn is_content(&self, at: usize) -> bool {
        let note = self.notes[at];
        let is_topical = note.cues & !cues::TOPICAL == 0 || note.cues & (cues::SLOT | cues::MARKET) != 0;
        self.tokens[at].form != Form::Mark && (note.is_technology || is_topical)
    }

    fn count(&self, tokens: Range<usize>, counts: impl Fn(usize) -> bool) -> usize {
        let halves = tokens.filter(|at| counts(*at)).map(|at| match self.tokens[at].form {
            Form::Mark => 0,
            Form::Han => 1,
            Form::Word | Form::Number => 2,
        });
        halves.sum::<usize>().div_ceil(2)
    }

    pub(crate) fn tokens_of(&self, clauses: &Range<usize>) -> Range<usize> {
        self.clauses[clauses.start].tokens.start..self.clauses[clauses.end - 1].tokens.end
    }

    pub(crate) fn bytes_of(&self, clauses: &Range<usize>) -> Range<usize> {
        let tokens = self.tokens_of(clauses);
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    pub(crate) fn cues_of(&self, clauses: &Range<usize>) -> Cues {
        self.clauses[clauses.clone()].iter().fold(0, |all, clause| all | clause.cues)
    }

    pub(crate) fn groups(&self, tokens: Range<usize>) -> Cues {
        self.notes[tokens].iter().fold(0, |all, note| all | note.cues)
    }

    pub(crate) fn asks(&self, clauses: &Range<usize>) -> bool {
        self.clauses[clauses.clone()].iter().any(|clause| clause.asks)
    }

    /// Takes `tokens` out of `groups`. They do not become content by that.
    pub(crate) fn forget(&mut self, tokens: Range<usize>, groups: Cues) {
        if self.groups(tokens.clone()) & groups == 0 {
            return;
        }
        for note in self.notes[tokens.clone()].iter_mut().filter(|note| note.cues & groups != 0) {
            note.cues = note.cues & !groups | cues::LITERAL;
        }
        let first = self.clauses.partition_point(|clause| clause.tokens.end <= tokens.start);
        for at in first..self.clauses.partition_point(|clause| clause.tokens.start < tokens.end) {
            self.clauses[at].cues = self.groups(self.clauses[at].tokens.clone());
        }
    }

    /// The indexes of the sentences that `clauses` touch.
    pub(crate) fn sentences_of(&self, clauses: &Range<usize>) -> Range<usize> {
        self.clauses[clauses.start].sentence..self.clauses[clauses.end - 1].sentence + 1
    }

    /// The clauses of a run of sentences.
    pub(crate) fn clauses_of(&self, sentences: &Range<usize>) -> Range<usize> {
        self.sentences[sentences.start].clauses.start..self.sentences[sentences.end - 1].clauses.end
    }

    pub(crate) fn names_technology(&self, tokens: Range<usize>) -> bool {
        self.notes[tokens].iter().any(|note| note.is_technology)
    }

    /// Whether `tokens` refuse something. "Not against it", "why not" and "not sure" do not.
    pub(crate) fn denies(&self, tokens: Range<usize>) -> bool {
        let groups = |at: usize| if tokens.contains(&at) { self.notes[at].cues } else { 0 };
        let is_bare_negation = |at: usize| groups(at) & (cues::NEGATION | cues::DISMISS) == cues::NEGATION;
        let is_doubled = |at: usize| is_bare_negation(at) && groups(at + 1) & cues::DISMISS != 0;
        let refuses = |at: usize| groups(at) & (cues::NEGATION | cues::DISMISS) != 0 && groups(at) & cues::VETOING == 0;
        tokens.clone().any(refuses) && !tokens.clone().any(is_doubled)
    }
}

/// Joins the lines of a sentence that was wrapped by hand or by a terminal.
fn unwrapped(text: &str, lines: Vec<Line>) -> Vec<Line> {
    let mut joined: Vec<Line> = Vec::new();
    let mut last_line = "";
    for line in lines {
        let this_line = &text[line.span.clone()];
        let runs_on = last_line.ends_with([',', '，'])
            || last_line.len() >= 60
                && last_line.ends_with(char::is_alphanumeric)
                && this_line.starts_with(char::is_lowercase);
        match joined.last_mut() {
            Some(last)
                if runs_on && matches!(text[last.span.end..line.span.start].trim_matches(' '), "\n" | "\r\n") =>
            {
                last.span.end = line.span.end;
            }
            _ => joined.push(line),
        }
        last_line = this_line;
    }
    joined
}
