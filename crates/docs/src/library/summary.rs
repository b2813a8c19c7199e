//! `bundle_summary`, `list_types` and `list_tags`.

use std::collections::BTreeMap;

use forge_base::Problem;
use serde_json::{Map, Value, json};

use super::{Library, Source, ToolError, fit, object};
use crate::Result;
use crate::okf::{Stats, Summary};

type Counts = BTreeMap<String, usize>;

const LONG_FIELDS: &[&str] = &[
    "typeDistribution",
    "tagDistribution",
    "orphanConcepts",
    "topLinkedConcepts",
    "sourceDomains",
    "validationIssues",
];

impl Library {
    pub fn list_types(&mut self, source: Option<&str>, offset: usize) -> Result<Value, ToolError> {
        self.list(source, offset, |stats| &stats.type_distribution)
    }

    pub fn list_tags(&mut self, source: Option<&str>, offset: usize) -> Result<Value, ToolError> {
        self.list(source, offset, |stats| &stats.tag_distribution)
    }

    /// Names with their counts. If not all fit, the most used come first, and a last key says how to get the rest.
    fn list(&mut self, source: Option<&str>, offset: usize, of: fn(&Stats) -> &Counts) -> Result<Value, ToolError> {
        let summaries =
            self.usable(source)?.into_iter().map(|number| self.summary(number)).collect::<Result<Vec<_>>>()?;
        let counts = object(json!(sum(summaries.iter().map(|summary| of(&summary.stats)))));
        let left = counts.len().saturating_sub(offset);
        let first = |count: usize| {
            let mut part = fit::highest(&counts, offset, count);
            if count < left {
                let note =
                    format!("{} less used ones did not fit; call again with offset {}", left - count, offset + count);
                part.insert("...truncated".to_owned(), note.into());
            }
            Value::from(part)
        };
        let most = left.min(self.result_chars / 8);
        Ok(first(fit::largest(most, |count| fit::size(&first(count)) <= self.result_chars).max(left.min(1))))
    }

    pub fn bundle_summary(&mut self, source: Option<&str>) -> Result<Value, ToolError> {
        let mut result = if self.has_several() {
            self.describe_all(source)?
        } else {
            let number = self.usable(None)?[0];
            let summary = self.summary(number)?;
            let source = &self.sources[number];
            let freshness = source.website.as_ref().map(|_| freshness_fields(source, None)).unwrap_or_default();
            object(json!(summary.stats)).into_iter().chain(verdict(&summary)).chain(freshness).collect()
        };
        if fit::size(&result) > self.result_chars {
            result["more"] = "list_tags lists every tag, and the command `forge docs validate` every issue".into();
            result = fit::shorten(&result, self.result_chars, &|key| LONG_FIELDS.contains(&key));
        }
        if fit::size(&result) > self.result_chars && self.has_several() && source.is_none() {
            result["more"] = "call again with `source` for the figures of one source".into();
            for source in result["sources"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                source.retain(|key, _| {
                    matches!(key.as_str(), "sourceName" | "conceptCount" | "validationStatus" | "freshnessStatus")
                });
            }
        }
        Ok(result)
    }

    fn summary(&mut self, number: usize) -> Result<Summary> {
        self.bundle(number).query(|index, folder| index.summary(folder))
    }

    fn describe_all(&mut self, source: Option<&str>) -> Result<Value, ToolError> {
        let chosen = self.chosen(source)?;
        let summarise = |number| (number, self.refresh(number).and_then(|()| self.summary(number)));
        let all: Vec<(usize, Result<Summary>)> = chosen.into_iter().map(summarise).collect();
        let usable = || all.iter().filter_map(|(_, summary)| summary.as_ref().ok());
        let total = |of: fn(&Stats) -> usize| usable().map(|summary| of(&summary.stats)).sum::<usize>();
        let is_valid = usable().filter(|summary| summary.is_valid()).count() == all.len();
        Ok(json!({
            "workspace": true,
            "sourceCount": all.len(),
            "usableSourceCount": usable().count(),
            "conceptCount": total(|stats| stats.concept_count),
            "reservedFileCount": total(|stats| stats.reserved_file_count),
            "warningCount": total(|stats| stats.warning_count),
            "validationStatus": status(is_valid),
            "typeDistribution": sum(usable().map(|summary| &summary.stats.type_distribution)),
            "tagDistribution": sum(usable().map(|summary| &summary.stats.tag_distribution)),
            "sources": all.iter().map(|(number, summary)| describe(&self.sources[*number], summary)).collect::<Value>(),
        }))
    }
}

fn describe(source: &Source, summary: &Result<Summary>) -> Value {
    let mut fields = Value::from(freshness_fields(source, summary.as_ref().err()));
    fields["bundleDir"] = source.folder.to_string_lossy().into();
    let figures = match summary {
        Ok(summary) => object(json!(summary.stats)).into_iter().chain(verdict(summary)).collect(),
        Err(_) => object(json!({
            "conceptCount": 0, "reservedFileCount": 0, "warningCount": 0,
            "validationStatus": "unavailable", "validationIssues": [],
        })),
    };
    for (key, value) in figures.into_iter().filter(|(key, _)| !matches!(key.as_str(), "title" | "topLinkedConcepts")) {
        fields[key] = value;
    }
    fields
}

fn freshness_fields(source: &Source, failure: Option<&Problem>) -> Map<String, Value> {
    let Value::Object(freshness) = json!(source.freshness(failure)) else { unreachable!("it is a struct") };
    object(json!(source.origin())).into_iter().chain(freshness).collect()
}

fn verdict(summary: &Summary) -> Map<String, Value> {
    object(json!({
        "validationStatus": status(summary.is_valid()),
        "errorCount": summary.error_count,
        "validationIssues": summary.issues,
    }))
}

fn status(is_valid: bool) -> &'static str {
    if is_valid { "valid" } else { "invalid" }
}

fn sum<'a>(all: impl Iterator<Item = &'a Counts>) -> Counts {
    let mut total = Counts::new();
    all.flatten().for_each(|(name, count)| *total.entry(name.clone()).or_default() += count);
    total
}
