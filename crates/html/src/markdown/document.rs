//! Blocks, inside quotes and list items.

/// Quotes and lists that nest deeper are written at this depth, since each level widens every line.
const MAX_NESTING: usize = 16;

#[derive(Default)]
pub(crate) struct Document {
    text: String,
    containers: Vec<Container>,
    /// How many of the containers have had a line. One that gets none leaves no trace.
    begun: usize,
    blank_lines: usize,
    /// The depth and kind of the item that ended last, if it had no blank line and nothing has followed it.
    after_compact_item: Option<(usize, bool)>,
    is_after_paragraph: bool,
}

struct Container {
    /// What its first line starts with.
    marker: String,
    /// The document's count of blank lines when it began.
    blank_lines: usize,
}

impl Container {
    fn is_bullet(&self) -> bool {
        self.marker == "- "
    }

    fn is_quote(&self) -> bool {
        self.marker == "> "
    }
}

impl Document {
    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    /// Opens a quote with `> `, or a list item with a marker such as `- ` or `2. `.
    pub(crate) fn open(&mut self, marker: String) {
        self.containers.push(Container { marker, blank_lines: 0 });
    }

    pub(crate) fn close(&mut self) {
        let Some(container) = self.containers.pop() else { return };
        let depth = self.containers.len();
        if self.begun > depth {
            let is_compact = !container.is_quote() && container.blank_lines == self.blank_lines && depth < MAX_NESTING;
            self.begun = depth;
            self.after_compact_item = is_compact.then_some((depth, container.is_bullet()));
            self.is_after_paragraph = false;
        }
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        self.block(text, usize::MAX);
        self.is_after_paragraph = true;
    }

    /// Adds lines until the document has `most` bytes.
    pub(crate) fn block(&mut self, text: &str, most: usize) {
        if !self.text.is_empty() && !self.continues_list() {
            self.line(self.begun, "");
            self.blank_lines += 1;
        }
        for line in text.split('\n') {
            if self.text.len() <= most {
                self.line(self.containers.len(), line);
            }
        }
        self.after_compact_item = None;
        self.is_after_paragraph = false;
    }

    /// Whether the next block starts an item that needs no blank line above it.
    fn continues_list(&self) -> bool {
        let Some(item) = self.containers.get(self.begun).filter(|it| !it.is_quote() && self.begun < MAX_NESTING) else {
            return false;
        };
        let is_in_compact_item =
            self.containers[..self.begun].last().is_some_and(|it| !it.is_quote() && it.blank_lines == self.blank_lines);
        self.after_compact_item == Some((self.begun, item.is_bullet()))
            || (is_in_compact_item && self.is_after_paragraph && matches!(item.marker.as_str(), "- " | "1. "))
    }

    fn line(&mut self, depth: usize, line: &str) {
        let start = self.text.len();
        for (level, container) in self.containers[..depth].iter_mut().enumerate().take(MAX_NESTING) {
            if level >= self.begun {
                container.blank_lines = self.blank_lines;
            }
            if level >= self.begun || container.is_quote() {
                self.text.push_str(&container.marker);
            } else {
                self.text.extend(container.marker.chars().map(|_| ' '));
            }
        }
        self.begun = depth;
        if line.is_empty() {
            self.text.truncate(start + self.text[start..].trim_end().len());
        }
        self.text.extend([line, "\n"]);
    }

    pub(crate) fn finish(mut self) -> String {
        self.text.pop();
        self.text
    }
}
