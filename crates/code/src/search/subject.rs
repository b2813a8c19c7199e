//! The symbols, tables and files whose names share a statement's words.
//!
//! One shared word is often chance: "totals are rounded" is not about `roundCorners` or `totalPages`. So a name needs
//! two of the words, or the subject's leading word, or to be wholly about one word that can be a noun.

use std::collections::HashMap;

use forge_language::terms;
use rusqlite::Result;

use super::query::{Query, Word};
use super::{Hit, Search};
use crate::entity::{self, Entity, Kind, Term};
use crate::found::SURE;
use crate::words::{self, Class};

/// A hit with less than this share of the best one's score is left out.
const LEAST_SHARE: f64 = 0.15;
/// A word that more files than this have is not sure to mean any one of them.
const FEW_FILES: usize = 4;

struct Weighed<'a> {
    word: &'a Word,
    weight: f64,
    is_rare: bool,
    is_vague: bool,
}

/// `stack` is what was found for the statement's technologies, which names must then add to.
pub(super) fn find(search: &mut Search<'_>, query: &Query, stack: &[Hit]) -> Result<Vec<Hit>> {
    let (words, candidates) = weigh(search, query)?;
    // A job that is only guessed from a noun leaves the subject open.
    let has_stack = stack.iter().any(|hit| hit.confidence >= SURE || !query.technologies.is_empty());
    let mut hits = Vec::new();
    for file in search.load_symbols(candidates)? {
        let in_path = terms::stems(&file.path);
        let is_test = entity::is_test(&file.path);
        let first = hits.len();
        for (at, entity) in file.entities.iter().enumerate() {
            let Some((score, confidence)) = judge(entity, &in_path, &words, query, has_stack) else { continue };
            let weight = if is_test { 0.6 } else { 1.0 };
            hits.push(Hit { file: file.clone(), at, score: score * weight, confidence: confidence * weight });
        }
        // The file itself adds nothing to what is in it.
        if hits.len() > first + 1 && hits[first].at == 0 {
            let own = hits.remove(first);
            if let Some(best) =
                hits[first..].iter_mut().max_by(|a, b| a.score.total_cmp(&b.score).then(b.at.cmp(&a.at)))
            {
                (best.score, best.confidence) = (best.score.max(own.score), best.confidence.max(own.confidence));
            }
        }
    }
    let best = hits.iter().map(|hit| hit.score).fold(0.0, f64::max);
    hits.retain(|hit| hit.score >= best * LEAST_SHARE);
    for hit in &mut hits {
        if hit.score < best * 0.4 {
            hit.confidence = hit.confidence.min(SURE - 0.05);
        }
        hit.score *= if stack.is_empty() { 1.0 } else { 0.85 } / best;
    }
    Ok(hits)
}

/// Each word with its weight, and the files worth reading, the likeliest first.
fn weigh<'a>(search: &Search<'_>, query: &'a Query) -> Result<(Vec<Weighed<'a>>, Vec<i64>)> {
    let all = f64::from(search.index.count()?);
    let mut words = Vec::<Weighed<'_>>::new();
    let mut promise = HashMap::<i64, f64>::new();
    for word in query.words.iter().filter(|word| !word.is_name || query.is_keywords) {
        let files = search.index.having([Term::Word(&word.stem)])?;
        let is_vague = words::is(Class::Plumbing, &word.stem) || words::is(Class::Common, &word.stem);
        let weight = (2.0 + all / (files.len() + 4) as f64).ln()
            * if word.in_subject.is_some() { 1.0 } else { 0.6 }
            * if is_vague { 0.6 } else { 1.0 };
        let mut add =
            |files: &[i64], weight: f64| files.iter().for_each(|id| *promise.entry(*id).or_default() += weight);
        add(&files, weight * 0.3);
        if !files.is_empty() {
            add(&search.index.having([Term::Name(&word.stem)])?, weight);
            for earlier in &words {
                add(&search.index.having([Term::Pair(&earlier.word.stem, &word.stem)])?, weight + earlier.weight);
            }
        }
        words.push(Weighed { word, weight, is_rare: files.len() <= FEW_FILES, is_vague });
    }
    let mut candidates: Vec<(i64, f64)> = promise.into_iter().collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    Ok((words, candidates.into_iter().take(super::FILES_READ).map(|(id, _)| id).collect()))
}

/// The score and the confidence of an entity that bears on the words.
fn judge(
    entity: &Entity,
    in_path: &[String],
    words: &[Weighed<'_>],
    query: &Query,
    has_stack: bool,
) -> Option<(f64, f64)> {
    let weight = match entity.kind {
        Kind::Package | Kind::Image | Kind::Import | Kind::Tool => return None,
        Kind::Table => 1.2,
        Kind::Type | Kind::Interface => 1.1,
        Kind::Function | Kind::File => 1.0,
        Kind::Constant | Kind::Route | Kind::Variable | Kind::Column => 0.85,
        Kind::TableUse => 0.7,
    };
    // Nearly all of a file's names have none of the words.
    entity.stems().find(|stem| query.has(stem))?;
    let in_name = |word: &&Weighed<'_>| entity.stems().any(|stem| stem == word.word.stem);
    let shared: Vec<&Weighed<'_>> = words.iter().filter(in_name).collect();
    let only = *shared.first()?;
    let in_owner = entity.owner.as_deref().filter(|_| entity.kind != Kind::File).map(terms::stems).unwrap_or_default();
    let is_around = |word: &&Weighed<'_>| {
        !in_name(word) && (in_owner.contains(&word.word.stem) || in_path.contains(&word.word.stem))
    };
    let around: Vec<&Weighed<'_>> = words.iter().filter(is_around).collect();
    let foreign = entity.subject().filter(|stem| !query.has(stem)).count();

    let telling = |word: &&Weighed<'_>| {
        !word.is_vague || word.word.in_subject.is_some() && !words::is(Class::Plumbing, &word.word.stem)
    };
    let all = || shared.iter().chain(&around).copied();
    let has_subject = all().any(|word| word.word.in_subject.is_some() && telling(&word));
    let is_noun =
        matches!(entity.kind, Kind::Table | Kind::TableUse | Kind::Type | Kind::Interface | Kind::File | Kind::Route);
    let is_table = matches!(entity.kind, Kind::Table | Kind::TableUse);
    let subject_length = words.iter().filter(|word| word.word.in_subject.is_some()).count();
    let confidence = match () {
        _ if query.is_keywords && all().count() == words.len() => 0.85,
        _ if shared.len() > 1 && has_subject => 0.85,
        _ if all().count() > 1 && has_subject && foreign == 0 && all().all(|word| telling(&word)) => 0.75,
        _ if shared.iter().filter(|word| telling(word)).count() > 1 => 0.65,
        _ if is_table && foreign == 0 && (has_subject || !only.is_vague) => {
            if has_subject {
                0.8
            } else {
                0.65
            }
        }
        _ if has_stack && !(is_noun && foreign == 0 && has_subject) => return None,
        _ if all().count() > 1 && has_subject => 0.6,
        _ if !telling(&only) && !query.is_keywords => return None,
        _ if foreign == 0 && is_noun && has_subject => {
            let is_sure = only.word.in_subject == Some(0) && only.is_rare && (subject_length == 1 || !only.is_vague);
            if is_sure { 0.75 } else { 0.6 }
        }
        _ if foreign == 0 && (is_noun || has_subject) && (subject_length == 1 || !only.is_vague) => 0.55,
        _ if only.word.in_subject == Some(0) && (subject_length == 1 || !only.is_vague) || query.is_keywords => 0.45,
        _ => return None,
    };
    let sum = |words: &[&Weighed<'_>]| words.iter().map(|word| word.weight).sum::<f64>();
    let unshared = entity.stems().count() - shared.len().min(entity.stems().count());
    let fit = 1.0 / (1.0 + 0.3 * foreign as f64 + 0.1 * unshared as f64);
    Some(((sum(&shared) + 0.6 * sum(&around)) * fit * weight, confidence))
}
