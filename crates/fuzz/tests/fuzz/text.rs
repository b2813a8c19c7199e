//! What reads a user's words: redaction, the tokenizers, the classifier, the clash rules and the search terms.

use forge_base::budget;
use forge_base::secrets::redact;
use forge_language::terms;
use forge_memory::index::{Corpus, Document, Index};
use forge_models::embedder::{Embedder, MINI_LM};
use forge_reading::clash::{Stance, Statement};
use forge_reading::classifier::{Class, Tone};

use crate::engine::{fuzz, fuzz_text};
use crate::mutate::Random;
use crate::{folder_with, samples};

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    samples(include_str!("seeds/turns.txt"))
}

#[test]
fn redaction_leaves_nothing_for_a_second_pass_and_no_token() {
    // Put together here so that no scanner takes this file for a leak.
    let random = "q7Zp2LmX9vTb4KdR8sWy1NcH6fGj3AeU5oIk";
    let seeds = [
        format!("the password is hunter22, api_key=\"{random}\"; token: {random}&next=1"),
        format!("postgres://app:{random}@db:5432/x and Authorization: Bearer {random}"),
        format!("-----BEGIN {0}-----\n{random}\n-----END {0}----- sk-{random} secret=$NAME", "PRIVATE KEY"),
    ];
    fuzz_text(150, &seeds.map(Vec::from), |text| {
        let token = format!("ghp_{}", random.to_lowercase());
        let at = text.floor_char_boundary(Random::of(text.as_bytes()).below(text.len()));
        assert!(!redact(&format!("{} {token} {}", &text[..at], &text[at..])).unwrap().contains(&token));
        redact(text).map(|once| assert_eq!(redact(&once), None, "after {once:?}")).is_some()
    });
}

#[test]
fn decoding_gives_the_same_text_from_utf16() {
    fuzz(1000, &seeds(), |input| {
        let text = forge_base::text::decode_lossy(input);
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let bytes: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(forge_base::text::decode(&bytes).unwrap().text, text);
        true
    });
}

#[test]
fn tokens_cover_all_but_white_space() {
    fuzz_text(1000, &seeds(), |text| {
        let covered: String = forge_language::tokenize(text).iter().map(|token| &text[token.span.clone()]).collect();
        assert_eq!(covered, text.split_whitespace().collect::<String>());
        true
    });
}

#[test]
fn a_line_keeps_its_budget_and_has_no_control_character() {
    fuzz_text(1000, &seeds(), |text| {
        let bytes = 3 + Random::of(text.as_bytes()).below(200);
        let line = budget::line(text, bytes);
        assert!(line.len() <= bytes && !line.contains(char::is_control), "{line:?}");
        assert_eq!(budget::line(&line, bytes), line);
        true
    });
}

#[test]
fn a_finding_quotes_its_turn() {
    let seeds = seeds();
    fuzz_text(150, &seeds, |text| {
        let previous = String::from_utf8_lossy(Random::of(text.as_bytes()).pick(&seeds).as_slice());
        let turns = [(text, &*previous), ("Yes, go with the second one", text)];
        let found = turns.map(|(text, previous)| {
            let reading = forge_reading::classifier::read(text, Some(previous), 0.0);
            assert!(reading.class != Class::Noise || reading.findings.is_empty());
            for finding in &reading.findings {
                assert!(text.contains(&finding.quote), "{finding:?}");
                assert!((1..=300).contains(&finding.statement.chars().count()), "{finding:?}");
                assert!(finding.class != Class::Exploration || finding.tone != Tone::Plain, "{finding:?}");
            }
            reading.findings.len()
        });
        assert!(forge_reading::classifier::passages(text).iter().all(|passage| text.contains(&passage.sentence)));
        found != [0, 0]
    });
}

#[test]
fn statements_that_clash_or_repeat_share_a_key() {
    let (seeds, stances) = (seeds(), [Stance::Chosen, Stance::Required, Stance::RuledOut]);
    fuzz_text(150, &seeds, |text| {
        let mut random = Random::of(text.as_bytes());
        let donor = random.pick(&seeds);
        let other = String::from_utf8_lossy(&random.mutate(text.as_bytes(), donor)).into_owned();
        let [one, two] = [text, &other].map(|text| Statement::read(text, *random.pick(&stances)));
        let is_related = one.clash(&two).is_some() || one.repeats(&two);
        assert!(!is_related || one.keys().iter().any(|key| two.keys().contains(key)), "with {other:?}");
        assert!(one.keys().len() <= 48);
        is_related
    });
}

#[test]
fn a_text_is_found_by_its_own_words() {
    // A folder cannot be opened as a cache, so each index is built in memory.
    let cache = folder_with(&[]);
    fuzz_text(100, &seeds(), |text| {
        let document = |_| Document { title: text.to_owned(), ..Document::default() };
        let corpus = Corpus { state: b"any", digests: &|| vec![1], document: &document };
        let matches = Index::of(cache.path(), "", &corpus, |index| index.search(text, true));
        assert_eq!(matches.hits.len(), usize::from(!terms::of_query(text).is_empty()));
        !matches.hits.is_empty()
    });
}

#[test]
fn word_pieces_do_not_depend_on_spacing() {
    let models = folder_with(&[]);
    forge_mocks::tiny_bert::write(&MINI_LM.directory(models.path()), &["we", "use", "order", "##s", "数", ".", "e"]);
    let embedder = Embedder::open(models.path()).unwrap().unwrap();
    fuzz_text(8, &seeds(), |text| {
        let [plain, spaced] = [text, &text.replace(' ', " \t\n")].map(|text| embedder.embed_query(text).unwrap());
        assert_eq!(plain.as_bytes(), spaced.as_bytes());
        true
    });
}
