//! Recall by meaning, where the embedding model is installed. Any trouble with it leaves recall by words.

use std::path::Path;

use forge_base::budget::clip;
use forge_base::secrets;
use forge_memory::index::Vectors;
use forge_models::embedder::{Embedder, Vector};
use forge_store::Project;

use crate::Memory;
use crate::recall::entries::{self, Searchable};

/// About what the model reads. A longer text has a vector for each passage of this size.
const PASSAGE_BYTES: usize = 600;
const MOST_PASSAGES: usize = 100;

/// Whether the folder of models holds one.
pub(crate) fn is_installed(models: Option<&Path>) -> bool {
    models.and_then(|models| models.read_dir().ok()).into_iter().flatten().flatten().any(|entry| entry.path().is_dir())
}

/// How close each entry's closest passage is to the query, after embedding at most `most_new` that have no vector.
pub(super) fn similarities(
    memory: &Memory,
    entries: &[Searchable<'_>],
    query: &str,
    most_new: usize,
) -> Option<Vec<f32>> {
    let embedder = Embedder::open(memory.models.as_deref()?).ok()??;
    let query = embedder.embed_query(&clip(query, PASSAGE_BYTES)).ok()?;
    let (keys, vectors) = vectors(&embedder, &memory.project, entries, most_new);
    let similarity = |key: &i64| Some(Vector::from_bytes(vectors.0.get(key)?)?.similarity(&query));
    Some(keys.iter().map(|keys| keys.iter().filter_map(similarity).reduce(f32::max).unwrap_or(0.0)).collect())
}

/// Embeds at most `most` passages that have no vector yet. Returns how many records are left, if there is a model.
pub fn embed_records(memory: &Memory, most: usize) -> Option<usize> {
    let embedder = Embedder::open(memory.models.as_deref()?).ok()??;
    let (keys, vectors) = vectors(&embedder, &memory.project, &entries::all(memory), most);
    Some(keys.iter().filter(|keys| keys.iter().any(|key| !vectors.0.contains_key(key))).count())
}

/// Cut after a sentence or a line where there is one, and else after a word.
fn passages(mut text: &str) -> Vec<String> {
    let mut passages = Vec::new();
    while text.len() > PASSAGE_BYTES && passages.len() < MOST_PASSAGES {
        let most = &text[..text.floor_char_boundary(PASSAGE_BYTES)];
        let end = most.rfind(". ").max(most.rfind('\n')).filter(|at| *at > PASSAGE_BYTES / 2).or(most.rfind(' '));
        let (passage, rest) = text.split_at(end.map_or(most.len(), |at| at + 1));
        passages.push(passage.to_owned());
        text = rest;
    }
    passages.push(clip(text, PASSAGE_BYTES).into_owned());
    passages
}

/// With the keys of each entry's passages.
fn vectors(
    embedder: &Embedder,
    project: &Project,
    entries: &[Searchable<'_>],
    most_new: usize,
) -> (Vec<Vec<i64>>, Vectors) {
    let texts: Vec<Vec<String>> = entries.iter().map(|entry| passages(&entry.text())).collect();
    let keys: Vec<Vec<i64>> =
        texts.iter().map(|texts| texts.iter().map(|text| Vectors::key(Embedder::ID, text)).collect()).collect();
    let mut vectors = Vectors::load(&project.cache_file());
    let is_missing = |key: &i64| most_new > 0 && !vectors.0.contains_key(key);
    let mut lacking: Vec<usize> = (0..keys.len()).filter(|at| keys[*at].iter().any(is_missing)).collect();
    lacking.sort_by_cached_key(|at| (entries[*at].closed, std::cmp::Reverse(entries[*at].time())));
    let missing = lacking.into_iter().flat_map(|at| keys[at].iter().zip(&texts[at])).filter(|(key, _)| is_missing(key));
    let (missing, redacted): (Vec<i64>, Vec<String>) =
        missing.take(most_new).map(|(key, text)| (*key, secrets::redacted(text))).unzip();
    if !missing.is_empty()
        && let Ok(new) = embedder.embed(&redacted.iter().map(String::as_str).collect::<Vec<_>>())
    {
        let new = missing.into_iter().zip(new).map(|(key, vector)| (key, vector.as_bytes().to_vec()));
        vectors.add(&project.cache_file(), new.collect(), &keys.concat());
    }
    (keys, vectors)
}
