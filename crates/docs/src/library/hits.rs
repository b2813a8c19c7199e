//! `search_concepts`.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Library, ToolError, fit, object};
use crate::okf::search::{Hit, Results, Search};

const SHOWN_TAGS: usize = 20;

impl Library {
    /// A list of hits. If some do not fit, the last one that does says so.
    pub fn search_concepts(&mut self, search: &Search<'_>, now: Timestamp) -> Result<Value, ToolError> {
        let results = self.search(search)?;
        let mut hits = self.hits_to_json(&results, now);
        if fit::size(&hits.as_slice().into()) <= self.result_chars {
            return Ok(hits.into());
        }
        let room = self.result_chars - fit::NOTE_CHARS;
        let kept = fit::largest(hits.len(), |count| fit::size(&hits[..count].into()) <= room).max(1);
        let omitted = hits.split_off(kept).len();
        let next = search.offset + kept;
        if omitted > 0 {
            hits[kept - 1]["more"] = format!("{omitted} more hits did not fit; search again with offset {next}").into();
        }
        if kept == 1 && fit::size(&hits[0]) > room {
            hits[0].as_object_mut().into_iter().for_each(|hit| drop(hit.shift_remove("description")));
            hits[0]["tags"] = json!([]);
        }
        Ok(hits.into())
    }

    /// Every hit, with no limit on size.
    pub fn hits_to_json(&self, results: &Results, now: Timestamp) -> Vec<Value> {
        let to_json = |hit: &Hit| {
            let Hit { source, card, heading, section, offset, snippet, .. } = hit;
            let fields = object(json!({
                "id": card.id,
                "title": card.title,
                "type": card.kind,
                "description": card.description,
                "tags": card.tags[..card.tags.len().min(SHOWN_TAGS)],
                "resource": card.resource,
                "heading": heading,
                "section": section,
                "offset": (*offset > 0).then_some(offset),
                "snippet": snippet,
                "score": hit.rounded_score(),
                "trust": card.lifecycle.trust,
                "status": card.lifecycle.status,
                "stale": card.lifecycle.is_stale(now),
            }));
            Value::from(self.cite(*source, &card.id, fields))
        };
        let mut hits: Vec<Value> = results.hits.iter().map(to_json).collect();
        if let Some(first) = hits.first_mut().filter(|_| !results.corrections.is_empty()) {
            first["corrected"] = results.corrections.iter().cloned().collect();
        }
        hits
    }
}
