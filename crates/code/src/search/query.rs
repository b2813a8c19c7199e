//! What a statement is about: its technologies, the packages that it may name, and its subject among its other words.

use forge_language::technology::{self, Technology};
use forge_language::{Form, Token, terms, tokenize};
use forge_reading::objects;

use super::jobs;
use crate::entity::package_name;
use crate::words::{self, Class};

const READ_BYTES: usize = 1_000;
const MOST_WORDS: usize = 16;
/// Kinds whose members a project writes itself, so that their words are in its names: `softDelete`, `MagicLink`.
const APPROACHES: &[&str] = &["deletion", "pagination", "sign-in method", "tenancy", "pricing model", "billing period"];
const BEFORE_A_JOB: &[&str] = &["for", "for the", "for all", "for our", "as the", "as our", "handles"];
/// The first word that counts after one of these is a verb.
const BEFORE_A_VERB: &[&str] = &["we", "i", "lets", "well", "always", "never", "dont", "please"];

pub(super) struct Word {
    pub stem: String,
    /// Its place in the statement's subject.
    pub in_subject: Option<usize>,
    /// It is part of a technology's name, or of its job's.
    pub is_name: bool,
}

#[derive(Default)]
pub(super) struct Query {
    pub technologies: Vec<Technology>,
    /// They count only if the project has a package or a technology of that name.
    pub possible_names: Vec<String>,
    /// The jobs of the rivals that it names, which are in no table of technologies.
    pub rival_jobs: Vec<&'static str>,
    /// The jobs that it names by a noun.
    pub noun_jobs: Vec<&'static str>,
    pub words: Vec<Word>,
    /// It is what someone types into a search box, and no sentence.
    pub is_keywords: bool,
}

impl Query {
    pub(super) fn read(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(READ_BYTES)];
        let tokens = tokenize(text);
        let mentions = technology::mentions(&tokens);
        let chunks: Vec<&str> = text.split_whitespace().collect();
        let is_function_word = |chunk: &&str| terms::of_query(chunk).is_empty();
        let is_wording = |chunk: &&str| words::is(Class::Wording, &terms::stem(&chunk.to_lowercase()));
        let is_keywords = chunks.len() == 1
            || chunks.len() <= 3
                && !chunks.iter().any(is_function_word)
                && (mentions.is_empty() || !chunks.iter().any(is_wording));
        let is_ordinary = |name: &String| terms::is_stop_word(name) || words::is(Class::Common, &terms::stem(name));
        let options: Vec<String> = objects(text).into_iter().map(bare).filter(|name| !is_ordinary(name)).collect();
        let mut query = Self { is_keywords, possible_names: possible_names(&chunks, &options), ..Self::default() };
        for technology in mentions.iter().map(|found| found.value).chain(Technology::named(text.trim())) {
            if !query.technologies.contains(&technology) {
                query.technologies.push(technology);
            }
        }
        let is_approach = |it: Technology| it.kinds().any(|kind| APPROACHES.contains(&kind.name()));
        let (approaches, products): (Vec<_>, Vec<_>) = mentions.iter().partition(|found| is_approach(found.value));
        query.read_words(text, &tokens, |at| products.iter().any(|found| found.tokens.contains(&at)));
        for token in approaches.iter().flat_map(|found| &tokens[found.tokens.clone()]) {
            let stem = terms::stem(&token.text);
            query
                .words
                .iter_mut()
                .filter(|word| word.stem == stem)
                .for_each(|word| _ = word.in_subject.get_or_insert(1));
        }
        query.read_jobs(&chunks, &options);
        // In "Zustand for client state", the last two words only name the technology's job.
        let jobs = query.technologies.iter().flat_map(|it| it.kinds()).flat_map(technology::Kind::words);
        let phrases = jobs.filter(|noun| noun.contains(' ')).map(terms::stems);
        let said: Vec<String> = phrases.filter(|stems| stems.iter().all(|stem| query.has(stem))).flatten().collect();
        query.words.iter_mut().for_each(|word| word.is_name |= said.contains(&word.stem));
        query
    }

    fn read_jobs(&mut self, chunks: &[&str], options: &[String]) {
        let names: Vec<String> = chunks.iter().map(|chunk| bare(chunk)).collect();
        let is_proper =
            |at: usize| at > 0 && chunks[at].starts_with(char::is_uppercase) && !chunks[at - 1].ends_with('.');
        let is_chosen = |at: usize| options.contains(&names[at]);
        let is_rival = |rival: &&str| match rival.strip_prefix('^') {
            Some(word) => (0..names.len()).any(|at| names[at] == word && (is_proper(at) || is_chosen(at))),
            None => names.iter().any(|name| name == rival),
        };
        // One word, such as `logging`, names a job only as what a choice is for.
        let has_choice = (0..names.len()).any(|at| is_proper(at) || is_chosen(at));
        let said = format!(" {} ", names.join(" "));
        let is_said = |noun: &&str| match noun.contains(' ') {
            true => said.contains(&format!(" {noun} ")) || said.contains(&format!(" {noun}s ")),
            false => has_choice && BEFORE_A_JOB.iter().any(|before| said.contains(&format!(" {before} {noun} "))),
        };
        self.rival_jobs = jobs::kinds().filter(|kind| jobs::list(kind, "rivals").iter().any(is_rival)).collect();
        self.noun_jobs = jobs::kinds().filter(|kind| jobs::list(kind, "nouns").iter().any(is_said)).collect();
    }

    /// The subject is the first run of words that count, up to a plural, which is taken for its head.
    fn read_words(&mut self, text: &str, tokens: &[Token<'_>], is_name: impl Fn(usize) -> bool) {
        let mut length = 0;
        let mut has_ended = false;
        let mut expects_verb = false;
        for (at, token) in tokens.iter().enumerate() {
            if token.form == Form::Han {
                if let Some(next) = tokens.get(at + 1).filter(|next| next.form == Form::Han) {
                    self.add(format!("{}{}", token.text, next.text), Some(0), false);
                }
                continue;
            }
            let written = text[token.span.clone()].split(['\'', '’']).next().unwrap_or_default();
            let stems = if token.form == Form::Word { terms::stems(written) } else { Vec::new() };
            let is_joined = |at: usize| tokens.get(at).is_some_and(|token| token.is("_"));
            let is_identifier = stems.len() > 1 || is_joined(at + 1) || is_joined(at.wrapping_sub(1));
            let is_stop_word = terms::is_stop_word(&written.to_lowercase()) || written.len() < 2;
            let is_wording = !self.is_keywords && stems.first().is_some_and(|stem| words::is(Class::Wording, stem));
            if stems.is_empty() || !is_identifier && (is_stop_word || is_wording) {
                has_ended |= length > 0 && !token.is("-") && !token.is("_");
                let is_auxiliary =
                    ["will", "shall", "should", "must", "not", "only", "now", "to"].contains(&&*token.text);
                expects_verb = BEFORE_A_VERB.contains(&&*token.text) || expects_verb && is_auxiliary;
                continue;
            }
            let is_subject = !has_ended && !std::mem::take(&mut expects_verb) && !is_name(at);
            for stem in stems {
                self.add(stem, (self.is_keywords || is_subject).then_some(length), is_name(at));
                length += usize::from(is_subject);
            }
            has_ended |= length >= 3 || is_subject && written.ends_with('s') && !written.ends_with("ss");
        }
    }

    fn add(&mut self, stem: String, in_subject: Option<usize>, is_name: bool) {
        if self.words.len() < MOST_WORDS && self.words.iter().all(|word| word.stem != stem) {
            self.words.push(Word { stem, in_subject, is_name });
        }
    }

    pub(super) fn has(&self, stem: &str) -> bool {
        self.words.iter().any(|word| word.stem == stem)
    }
}

fn bare(chunk: &str) -> String {
    package_name(chunk.trim_matches(|c: char| !c.is_alphanumeric() && c != '@'))
}

/// `options` are the words that stand where a statement chooses or gives up something.
fn possible_names(chunks: &[&str], options: &[String]) -> Vec<String> {
    let looks_like_one =
        |chunk: &&&str| chunks.len() == 1 || chunk.starts_with('`') || bare(chunk).contains(['-', '/']);
    let names = chunks.iter().filter(looks_like_one).map(|chunk| bare(chunk)).chain(options.iter().cloned());
    names.filter(|name| !name.is_empty()).take(MOST_WORDS).collect()
}

/// Words for a search that knows no stems and no technologies: the statement's own, and the names of the rivals of its
/// technologies. They hold only lower-case ASCII letters and digits.
pub(crate) fn keywords(text: &str) -> Vec<String> {
    let query = Query::read(text);
    let rivals = query.technologies.iter().flat_map(|technology| technology.kinds().take(1)).flat_map(|kind| {
        let members = Technology::all().filter(move |other| other.kinds().next() == Some(kind)).map(Technology::name);
        kind.words().take(1).chain(members).filter(|name| !name.contains(' ')).take(12)
    });
    let own = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| terms::stems(word).iter().any(|stem| query.has(stem)));
    let mut keywords: Vec<String> = Vec::new();
    for word in own.take(MOST_WORDS).map(str::to_ascii_lowercase).chain(rivals.map(str::to_ascii_lowercase)) {
        let singular =
            word.strip_suffix('s').filter(|singular| terms::stem(singular) == terms::stem(&word)).map(str::to_owned);
        for word in [word].into_iter().chain(singular) {
            if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !keywords.contains(&word) {
                keywords.push(word);
            }
        }
    }
    keywords
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_is_told_from_the_other_words() {
        for (text, subject, others) in [
            ("Invoice totals are rounded half up", "invoic total", "round"),
            ("Sessions expire after thirty minutes", "session", "expir minut"),
            ("We will never delete customers", "custom", "delet"),
            ("let's switch to PostgreSQL", "", "postgr sql"),
            ("switchTheme", "switch theme", ""),
            ("The user's max_retries is 3", "user max retri", ""),
        ] {
            let (inside, outside): (Vec<_>, Vec<_>) =
                Query::read(text).words.into_iter().partition(|word| word.in_subject.is_some());
            let joined = |words: Vec<Word>| words.into_iter().map(|word| word.stem).collect::<Vec<_>>().join(" ");
            assert_eq!((joined(inside).as_str(), joined(outside).as_str()), (subject, others), "{text}");
        }
    }
}
