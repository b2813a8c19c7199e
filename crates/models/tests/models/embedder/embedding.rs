use std::fs;
use std::path::Path;

use forge_mocks::tiny_bert;
use forge_models::embedder::{Embedder, MINI_LM, Vector};
use tempfile::TempDir;

fn models() -> TempDir {
    let models = tempfile::tempdir().unwrap();
    tiny_bert::write(&MINI_LM.directory(models.path()), &["orders", "need", "refunds", "logs", "are", "json"]);
    models
}

fn embed(texts: &[&str]) -> Vec<Vector> {
    Embedder::open(models().path()).unwrap().unwrap().embed(texts).unwrap()
}

#[test]
fn without_the_model_there_is_no_embedder() {
    let home = tempfile::tempdir().unwrap();
    assert!(Embedder::open(&home.path().join("models")).unwrap().is_none());
}

#[test]
fn shared_words_bring_texts_closer_and_their_order_counts() {
    let vectors = embed(&["orders need refunds", "Orders  need REFUNDS", "refunds need orders", "logs are json"]);
    let [same, reordered, unrelated] = [1, 2, 3].map(|index| vectors[0].similarity(&vectors[index]));
    assert!(same > 0.9999 && same > reordered && reordered > unrelated + 0.2, "{same} {reordered} {unrelated}");
}

#[test]
fn a_vector_does_not_depend_on_its_batch() {
    let long = "logs are json ".repeat(40);
    let texts = ["", &long, "orders", &long, &long, &long, &long, "refunds need logs"];
    let together = embed(&texts);
    assert_eq!(together.len(), texts.len());
    for (text, vector) in texts.iter().zip(&together) {
        assert!(vector.similarity(&embed(&[text])[0]) > 0.9999, "{text}");
    }
    assert_eq!(embed(&[]), []);
}

#[test]
fn a_long_text_is_cut_and_a_query_sooner() {
    let models = models();
    let embedder = Embedder::open(models.path()).unwrap().unwrap();
    let long = "orders ".repeat(46) + &"logs ".repeat(80) + &"json ".repeat(200_000);
    let first = |words: usize| embed(&[&long.split(' ').take(words).collect::<Vec<_>>().join(" ")]).remove(0);
    assert_eq!(embedder.embed(&[&long]).unwrap(), [first(126)]);
    assert_eq!(embedder.embed_query(&long).unwrap(), first(46));
}

/// Why the model fails once `change` has been made to the bytes of `file`.
fn fault(file: &str, change: impl FnOnce(&mut Vec<u8>)) -> String {
    let models = models();
    let path = MINI_LM.directory(models.path()).join(file);
    let mut bytes = fs::read(&path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
    let run = |models: &Path| Embedder::open(models)?.unwrap().embed(&["orders"]);
    match run(models.path()) {
        Err(problem) => problem.message.split_once(" is damaged: ").unwrap().1.to_owned(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_damaged_model_is_an_error_with_its_cause() {
    const WEIGHTS: &str = "model.safetensors";
    assert_eq!(fault(WEIGHTS, |bytes| bytes.truncate(20_000)), "its weights are cut short");
    assert_eq!(
        fault(WEIGHTS, |bytes| *bytes = b"version of a Git LFS pointer".into()),
        "its weights are not safetensors"
    );
    assert_eq!(fault(WEIGHTS, |bytes| bytes[20_000..].fill(0xff)), "its output is no vector");
    assert_eq!(fault("vocab.txt", Vec::clear), "its vocabulary lacks `[CLS]`");
    assert!(fault("vocab.txt", |bytes| bytes.extend(b"\norders")).ends_with("has no row 10"));
    assert!(fault("config.json", Vec::clear).starts_with("cannot parse `config.json`"));
}
