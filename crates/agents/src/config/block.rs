//! A marked block of lines in a text file.

use std::ops::Range;

use forge_base::files::Fault;
use forge_base::text;

use super::{Fragment, Presence};

const INSTRUCTIONS: &str = "\
## Forge

Where its tools are available, Forge holds this project's memory: rules, decisions and where the work stands.

- When the user states or accepts something that should still hold next month, call `forge_remember` in that turn, with
  their words: a rule, a correction of how you work, a choice with its reason, something ruled out. A complaint or an
  order often carries one. Leave out the task in hand. It is the one way to record these for later and for the team.
- If Forge's brief is already in the conversation, skip `forge_load`. Otherwise call it first.
- Before you reopen a choice or retry an approach, look it up with `forge_recall`.
- At a milestone and before you stop, save the handoff with `forge_checkpoint`.
";

pub(crate) struct Block {
    pub(crate) begin: String,
    pub(crate) end: String,
    /// Whole lines.
    pub(crate) body: String,
}

impl Block {
    pub(crate) fn instructions() -> Self {
        Self {
            begin: "<!-- forge:begin (`forge setup` rewrites this block) -->".to_owned(),
            end: "<!-- forge:end -->".to_owned(),
            body: INSTRUCTIONS.to_owned(),
        }
    }

    /// The lines between the markers, as the text has them.
    pub(crate) fn lines_in<'a>(&self, text: &'a str) -> Result<Vec<&'a str>, Fault> {
        let mut lines: Vec<&str> = self.find(text)?.map_or("", |block| &text[block]).lines().skip(1).collect();
        lines.pop();
        Ok(lines)
    }

    fn find(&self, text: &str) -> Result<Option<Range<usize>>, Fault> {
        let lines = text.split_inclusive('\n').scan(0, |at, line| {
            *at += line.len();
            Some((*at - line.len()..*at, line.trim()))
        });
        let mut markers = lines.filter(|(_, line)| *line == self.begin || *line == self.end);
        match [markers.next(), markers.next(), markers.next()] {
            [None, ..] => Ok(None),
            [Some((first, begin)), Some((last, end)), None] if begin == self.begin && end == self.end => {
                Ok(Some(first.start..last.end))
            }
            // Any guess at the block's extent could take the user's text with it.
            [Some((first, _)), ..] => Err(Fault::Syntax {
                line: text::line_at(text.as_bytes(), first.start),
                reason: "Forge's block must have one line that begins it and one that ends it".to_owned(),
            }),
        }
    }

    fn text(&self) -> String {
        format!("{}\n{}{}\n", self.begin, self.body, self.end)
    }
}

impl Fragment for Block {
    fn presence(&self, text: &str) -> Result<Presence, Fault> {
        // A formatter may wrap the lines, which is no reason to undo its work.
        Ok(match self.find(text)? {
            None => Presence::Absent,
            Some(block) if text[block.clone()].split_whitespace().eq(self.text().split_whitespace()) => {
                Presence::Present
            }
            Some(_) => Presence::Outdated,
        })
    }

    fn add(&self, text: &str) -> Result<String, Fault> {
        Ok(match self.find(text)? {
            Some(block) => [&text[..block.start], &self.text(), &text[block.end..]].concat(),
            None if text.is_empty() => self.text(),
            None => [text, if text.ends_with('\n') { "\n" } else { "\n\n" }, &self.text()].concat(),
        })
    }

    fn strip(&self, text: &str) -> Result<String, Fault> {
        let Some(block) = self.find(text)? else { return Ok(text.to_owned()) };
        let before = &text[..block.start];
        Ok([before.strip_suffix('\n').filter(|rest| rest.ends_with('\n')).unwrap_or(before), &text[block.end..]]
            .concat())
    }
}
