//! The comparison as bars: a panel for each measure, each on a linear scale of its own.

use std::fmt::Write;

use super::{HEADLINE_SIZE, MEASURES, Row};
use crate::report::figure;

const PANEL_WIDTH: usize = 400;
const LINE: usize = 24;
const MARGIN: usize = 20;
const LABEL_WIDTH: usize = 120;
const LONGEST_BAR: f64 = 210.0;

pub(super) fn draw(rows: &[&Row]) -> String {
    let panel_height = (rows.len() + 2) * LINE;
    let (width, height) = (2 * PANEL_WIDTH + MARGIN, 2 * panel_height + LINE + MARGIN);
    let title = format!("{} records; shorter is better", figure(HEADLINE_SIZE as f64));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' role='img' \
         font-family='system-ui, sans-serif' font-size='13' fill='#1f2328'>\n<title>{title}</title>\n\
         <rect width='{width}' height='{height}' rx='8' fill='#fff'/>\n\
         <text x='{MARGIN}' y='{}' fill='#59636e'>{title}</text>\n",
        height - MARGIN
    );
    for (panel, (name, unit, of)) in MEASURES.iter().enumerate() {
        let (left, top) = (MARGIN + panel % 2 * PANEL_WIDTH, MARGIN + LINE / 2 + panel / 2 * panel_height);
        let _ = writeln!(svg, "<text x='{left}' y='{top}' font-weight='600'>{name}, {unit}</text>");
        let largest = rows.iter().map(|row| of(row)).fold(0.0, f64::max);
        for (line, row) in rows.iter().enumerate() {
            let (x, y) = (left + LABEL_WIDTH, top + (line + 1) * LINE);
            let length = (of(row) / largest * LONGEST_BAR).ceil() as usize;
            let colour = if row.contender.is_forge() { "#c2410c" } else { "#8c959f" };
            let _ = writeln!(
                svg,
                "<text x='{left}' y='{y}'>{}</text><rect x='{x}' y='{}' width='{length}' height='16' fill='{colour}'/>\
                 <text x='{}' y='{y}'>{}</text>",
                row.contender.name(),
                y - 13,
                x + length + 6,
                figure(of(row)),
            );
        }
    }
    svg + "</svg>\n"
}
