//! Tables that are built of `<div>`s, and laid out by a style sheet.

use super::tables::Row;
use crate::names::Kinds;
use crate::survey::Survey;
use crate::tree::Node;

/// The rows, header first, if the element is such a table and Markdown's can hold it.
pub(super) fn rows<'a>(survey: &Survey<'a>, node: Node<'a>) -> Option<Vec<Row<'a>>> {
    let holds = survey[node];
    if holds.blocks < 5 || holds.long_listings + holds.headings + holds.tables > 0 {
        return None;
    }
    let is_header = |cell: &Node<'_>| survey.is(*cell, Kinds::COLUMN_HEADER) || cell.role() == "columnheader";
    let row = |node, cells: &[Node<'a>]| Row { node, cells: cells.iter().copied().enumerate().collect() };
    let rows: Vec<Row<'a>> = if matches!(node.role(), "table" | "grid") {
        let rows = survey.kept(node).filter(|it| it.role() == "row");
        rows.map(|it| row(it, &it.child_elements().collect::<Vec<_>>())).collect()
    } else {
        // The cells follow one another, and only the headers tell how many make a row.
        let width = node.child_elements().take_while(is_header).count();
        if width < 2 {
            return None;
        }
        let cells: Vec<Node<'a>> = node.child_elements().collect();
        cells.chunks(width).map(|cells| row(cells[0], cells)).collect()
    };
    let header = &rows.first()?.cells;
    let text: u64 = rows.iter().flat_map(|row| &row.cells).map(|(_, cell)| u64::from(survey[*cell].text)).sum();
    let is_regular = rows.len() > 1 && rows.iter().all(|row| row.cells.len() == header.len());
    (is_regular && text == u64::from(holds.text) && header.iter().all(|(_, cell)| is_header(cell))).then_some(rows)
}
