//! `get_neighbors`: the concepts within a link or two of one, in both directions.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Library, Located, ToolError, fit, name_card, object};

/// One edge of the walk, and the concept that it is the first to reach.
struct Step {
    from: String,
    to: String,
    is_outbound: bool,
    reaches: Option<i64>,
}

impl Library {
    /// `offset` skips that many edges, with the concepts that they reach.
    pub fn get_neighbors(
        &mut self,
        id: &str,
        source: Option<&str>,
        depth: usize,
        offset: usize,
    ) -> Result<Value, ToolError> {
        let Some(root) = self.locate(id, source)? else { return Err(self.unknown_concept(id, source)) };
        // An edge takes more than 100 characters, so there is no need to walk further than this.
        let steps = self.walk(&root, depth, offset.saturating_add(self.result_chars / 100 + 1))?;
        let mut parts = Vec::new();
        for step in steps.iter().skip(offset) {
            let card =
                step.reaches.map(|key| self.bundle(root.source).query(|index, _| index.card(key))).transpose()?;
            parts.push((step, card.flatten()));
        }

        let source = Some(&self.sources[root.source]).filter(|_| self.has_several());
        let name = source.map(|source| &source.name);
        let first = |count: usize| {
            let cards = [&root.card].into_iter().chain(parts[..count].iter().filter_map(|(_, card)| card.as_ref()));
            let concepts = cards.map(|card| {
                let origin =
                    object(json!({"sourceName": name, "ref": source.map(|source| source.reference(&card.id))}));
                origin.into_iter().chain(name_card(card)).collect::<Value>()
            });
            let edges = parts[..count].iter().map(|(Step { from, to, is_outbound, .. }, _)| {
                let (direction, text) =
                    if *is_outbound { ("outbound", "Markdown link") } else { ("backlink", "Backlink") };
                object(json!({
                    "from": from, "to": to, "direction": direction, "relationship_text": text, "sourceName": name,
                }))
            });
            let is_cut = count < parts.len();
            let fields = object(json!({
                "root": root.card.id,
                "concepts": concepts.collect::<Value>(),
                "edges": edges.collect::<Value>(),
                "next_offset": is_cut.then_some(offset + count),
                "more": is_cut.then_some("more edges did not fit; call again with `offset` set to next_offset"),
            }));
            Value::from(self.cite(root.source, &root.card.id, fields))
        };
        Ok(first(
            fit::largest(parts.len(), |count| fit::size(&first(count)) <= self.result_chars).max(parts.len().min(1)),
        ))
    }

    /// Breadth first, up to `most` steps.
    fn walk(&mut self, root: &Located, depth: usize, most: usize) -> Result<Vec<Step>, ToolError> {
        let mut steps = Vec::new();
        let mut seen = HashSet::from([root.key]);
        let mut frontier = vec![(root.key, root.card.id.clone())];
        for _ in 0..depth {
            for (key, id) in std::mem::take(&mut frontier) {
                let links = self.bundle(root.source).query(|index, folder| index.links(folder, key))?;
                let ends = links
                    .outbound
                    .into_iter()
                    .map(|end| (end, true))
                    .chain(links.backlinks.into_iter().map(|end| (end, false)));
                for ((other_key, other), is_outbound) in ends {
                    if steps.len() == most {
                        return Ok(steps);
                    }
                    let reaches = seen.insert(other_key).then_some(other_key);
                    frontier.extend(reaches.map(|key| (key, other.clone())));
                    let (from, to) = if is_outbound { (id.clone(), other) } else { (other, id.clone()) };
                    steps.push(Step { from, to, is_outbound, reaches });
                }
            }
        }
        Ok(steps)
    }
}
