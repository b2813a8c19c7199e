//! Recall by meaning, where the embedding model is installed. Any trouble with it leaves recall by words.

use forge_base::budget::clip;
use forge_base::secrets;
use forge_memory::index::Vectors;
use forge_models::embedder::{Embedder, Vector};
use forge_store::Project;

use crate::Memory;
use crate::recall::entries::{self, Searchable};

/// More than the model reads.
const TEXT_BYTES: usize = 1_000;

/// Each entry's closeness to the query, after embedding at most `most_new` of those that have no vector.
pub(super) fn similarities(
    memory: &Memory,
    entries: &[Searchable<'_>],
    query: &str,
    most_new: usize,
) -> Option<Vec<f32>> {
    let embedder = Embedder::open(memory.models.as_deref()?).ok()??;
    let query = embedder.embed_query(&clip(query, TEXT_BYTES)).ok()?;
    let (keys, vectors) = vectors(&embedder, &memory.project, entries, most_new);
    let similarity = |key: &i64| Some(Vector::from_bytes(vectors.0.get(key)?)?.similarity(&query));
    Some(keys.iter().map(|key| similarity(key).unwrap_or(0.0)).collect())
}

/// Embeds at most `most` records that have no vector yet. Returns how many are left, if there is a model.
pub fn embed_records(memory: &Memory, most: usize) -> Option<usize> {
    let embedder = Embedder::open(memory.models.as_deref()?).ok()??;
    let (keys, vectors) = vectors(&embedder, &memory.project, &entries::all(memory), most);
    Some(keys.iter().filter(|key| !vectors.0.contains_key(key)).count())
}

fn vectors(embedder: &Embedder, project: &Project, entries: &[Searchable<'_>], most_new: usize) -> (Vec<i64>, Vectors) {
    let texts: Vec<String> = entries.iter().map(|entry| clip(&entry.text(), TEXT_BYTES).into_owned()).collect();
    let keys: Vec<i64> = texts.iter().map(|text| Vectors::key(Embedder::ID, text)).collect();
    let mut vectors = Vectors::load(&project.cache_file());
    let mut missing: Vec<usize> =
        (0..keys.len()).filter(|at| most_new > 0 && !vectors.0.contains_key(&keys[*at])).collect();
    missing.sort_by_cached_key(|at| (entries[*at].closed, std::cmp::Reverse(entries[*at].time())));
    missing.truncate(most_new);
    let redacted: Vec<String> = missing.iter().map(|at| secrets::redacted(&texts[*at])).collect();
    if !missing.is_empty()
        && let Ok(new) = embedder.embed(&redacted.iter().map(String::as_str).collect::<Vec<_>>())
    {
        let new = missing.iter().zip(new).map(|(at, vector)| (keys[*at], vector.as_bytes().to_vec()));
        vectors.add(&project.cache_file(), new.collect(), &keys);
    }
    (keys, vectors)
}
