//! Tables: as a grid where Markdown's can hold them, as records where it cannot, and as plain blocks where they only
//! lay the page out.

use std::mem;

use super::Renderer;
use crate::markdown::{Place, Style};
use crate::tree::Node;

const MAX_SPAN: usize = 100;
const MAX_SPANNING_CELLS: usize = 16;
/// A cell that spans rows is repeated in each, so that a row can be read alone, unless it is longer than this.
const MAX_REPEATED_BYTES: usize = 200;

pub(super) struct Row<'a> {
    pub(super) node: Node<'a>,
    /// Each with its column.
    pub(super) cells: Vec<(usize, Node<'a>)>,
}

impl<'a> Renderer<'a, '_> {
    pub(super) fn table(&mut self, table: Node<'a>) {
        let survey = self.survey;
        let holds = self.survey[table];
        let rows = self.rows(table);
        let filled = |row: &Row<'_>| row.cells.iter().filter(|(_, cell)| !survey[*cell].is_empty()).count();
        let is_header = |row: &&Row<'_>| {
            let is_in_head = row.node.parent().is_some_and(|group| group.name() == "thead");
            is_in_head || row.cells.iter().all(|(_, cell)| cell.name() == "th" || survey[*cell].is_empty())
        };
        let header = rows.first().filter(is_header).filter(|_| rows.len() > 1);
        let width = rows.iter().map(filled).max().unwrap_or(0);
        let fits_grid = holds.long_listings + holds.headings == 0 && holds.tables == 1;
        // A table that declares its columns is meant as one, even with a single row.
        let is_short = rows.len() < 2 && !(holds.listings == 0 && table.children().any(|it| it.name() == "colgroup"));
        let unfolds =
            |row: &Row<'_>| matches!(row.cells[..], [(_, cell)] if cell.children().any(|it| it.name() == "details"));
        let is_layout = matches!(table.role(), "presentation" | "none")
            || (header.is_none() && (is_short || width < 2 || !fits_grid || rows.iter().any(unfolds)));
        if is_layout || (width < 2 && rows.len() == 2 && holds.listings > 0) {
            return self.layout(table);
        }
        table.children().filter(|child| child.name() == "caption").for_each(|caption| self.node(caption));
        let has_paragraphs = holds.blocks as usize > 3 * rows.len() + 3;
        match header {
            Some(header) if !fits_grid || (width == 1 && has_paragraphs) => self.records(header, &rows[1..]),
            _ => self.grid(&rows, header.is_some()),
        }
    }

    /// The rows that show something.
    fn rows(&mut self, table: Node<'a>) -> Vec<Row<'a>> {
        let survey = self.survey;
        let groups = table.child_elements().filter(|group| survey.is_kept(*group));
        // For each column, the cell that reaches down into it, and the row where it ends.
        let mut spanning: Vec<(usize, usize, Node<'a>)> = Vec::new();
        let mut rows = Vec::new();
        for (number, node) in groups.flat_map(Node::children).filter(|row| row.name() == "tr").enumerate() {
            spanning.retain(|(_, end, _)| *end > number);
            spanning.sort_by_key(|(column, ..)| *column);
            let above = spanning.clone();
            let mut above = above.iter().map(|(column, _, cell)| (*column, *cell)).peekable();
            let mut cells = Vec::new();
            let mut column = 0;
            for cell in node.children().filter(|cell| matches!(cell.name(), "td" | "th")) {
                while let Some((start, taken)) = above.next_if(|(start, _)| *start <= column) {
                    cells.push((start, taken));
                    column = column.max(start + span(taken, "colspan"));
                }
                if span(cell, "rowspan") > 1 && spanning.len() < MAX_SPANNING_CELLS {
                    spanning.push((column, number + span(cell, "rowspan"), cell));
                }
                cells.push((column, cell));
                column += span(cell, "colspan");
            }
            if survey[node].is_empty() {
                node.descendants().for_each(|part| self.anchors.note(survey, part));
            } else {
                cells.extend(above);
                cells.retain(|(_, cell)| {
                    node.contains(*cell)
                        || (survey[*cell].text as usize <= MAX_REPEATED_BYTES && cell.span().len() < 20)
                });
                rows.push(Row { node, cells });
            }
        }
        rows
    }

    /// Each row is a paragraph, unless its cells hold blocks.
    pub(super) fn layout(&mut self, group: Node<'a>) {
        for part in group.child_elements().filter(|part| self.survey.is_kept(*part)) {
            match part.name() {
                "thead" | "tbody" | "tfoot" | "tr" => {
                    self.anchors.note(self.survey, part);
                    self.layout(part);
                    self.end_paragraph();
                }
                "td" if self.is_signature(part) => self.node(part),
                "td" | "th" if self.survey[part].blocks == 1 && !self.written.contains(&part) => {
                    self.anchors.note(self.survey, part);
                    if part.name() == "th" {
                        self.strong(part)
                    } else {
                        self.children(part)
                    }
                    self.inline.space();
                }
                _ => self.node(part),
            }
        }
    }

    pub(super) fn grid(&mut self, rows: &[Row<'a>], has_header: bool) {
        let survey = self.survey;
        let filled = rows.iter().flat_map(|row| &row.cells).filter(|(_, cell)| !survey[*cell].is_empty());
        let mut columns: Vec<usize> = filled.map(|(column, _)| *column).collect();
        columns.sort_unstable();
        columns.dedup();
        let line = |cells: &[String]| format!("| {} |", cells.join(" | "));
        let mut lines = Vec::from_iter((!has_header).then(|| line(&vec![String::new(); columns.len()])));
        let before = self.anchors.take();
        for row in rows {
            self.anchors.note(survey, row.node);
            self.spent += 3 * columns.len();
            if self.is_full() {
                break;
            }
            let mut cells = vec![String::new(); columns.len()];
            for (column, cell) in &row.cells {
                let text = self.cell(*cell, has_header && lines.is_empty());
                if let Ok(place) = columns.binary_search(column) {
                    cells[place] = text + &self.anchors.take();
                    self.spent += cells[place].len();
                }
            }
            lines.push(line(&cells));
        }
        lines.insert(lines.len().min(1), line(&vec!["---".to_owned(); columns.len()]));
        self.place_rule();
        if !before.is_empty() {
            self.document.paragraph(&before);
        }
        self.add_block(&lines.join("\n"));
    }

    fn cell(&mut self, cell: Node<'a>, is_header: bool) -> String {
        let style = mem::take(&mut self.style);
        self.place = Place::Cell;
        self.node(cell);
        self.place = Place::Paragraph;
        self.style = style;
        let text = self.inline.take(Place::Cell);
        let unmarked =
            text.strip_prefix("**").and_then(|it| it.strip_suffix("**")).filter(|it| is_header && !it.contains('*'));
        unmarked.map_or_else(|| text.clone(), str::to_owned)
    }

    /// Each row is a list item, and each cell follows the name of its column.
    fn records(&mut self, header: &Row<'a>, rows: &[Row<'a>]) {
        let survey = self.survey;
        header.node.descendants().for_each(|part| self.anchors.note(survey, part));
        let names: Vec<String> = header.cells.iter().map(|(_, cell)| survey.line(*cell)).collect();
        let is_one_name = names.len() == 1 || names.iter().any(|name| name.len() > MAX_REPEATED_BYTES);
        if is_one_name {
            self.label(&names.join(", "));
        }
        for row in rows {
            let write = |this: &mut Self| {
                this.anchors.note(survey, row.node);
                for (column, cell) in &row.cells {
                    let place = header.cells.partition_point(|(start, _)| start <= column).saturating_sub(1);
                    let name = names.get(place).map_or("", |name| name.trim_end_matches(':'));
                    if !is_one_name && !name.is_empty() && !survey[*cell].is_empty() {
                        this.inline.text(&format!("{name}: "), &Style { is_strong: true, ..Style::default() });
                    }
                    this.anchors.note(survey, *cell);
                    if survey.is_kept(*cell) {
                        this.children(*cell);
                    }
                    this.end_paragraph();
                }
            };
            if rows.len() == 1 || survey[row.node].headings > 0 {
                write(self)
            } else {
                self.within("- ".to_owned(), write)
            }
        }
    }
}

fn span(cell: Node<'_>, direction: &str) -> usize {
    cell.attr(direction).and_then(|count| count.trim().parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN)
}
