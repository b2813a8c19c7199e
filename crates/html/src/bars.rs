//! Bars of links that no name gives away: they turn the page, or stand both above and below its text.

use crate::survey::{FEW_SENTENCES, FEW_WORDS, Survey};
use crate::tree::Node;

/// More bars than this above the text are a list.
const MAX_OPENING_BARS: usize = 4;

pub(crate) fn drop<'a>(survey: &mut Survey<'a>, top: Node<'a>) {
    let mut bars = pagers(survey, top);
    bars.extend(repeated(survey, top));
    survey.drop_all(bars);
}

/// The bars that hold the links to the next and the previous page, or to this one in other languages.
fn pagers<'a>(survey: &Survey<'a>, top: Node<'a>) -> Vec<Node<'a>> {
    let turns_page = |node: &Node<'a>| {
        node.name() == "a"
            && (matches!(node.attr("rel"), Some("next" | "prev" | "previous" | "up"))
                || matches!(node.attr("accesskey"), Some("n" | "p" | "u" | "N" | "P" | "U"))
                || (node.attr("rel") == Some("alternate") && node.attr("hreflang").is_some())
                || is_labelled_pager(survey, *node))
    };
    let is_bar = |node: &Node<'_>| {
        let holds = survey[*node];
        *node != top && holds.unlinked() < FEW_WORDS && holds.headings + holds.listings == 0
    };
    let bars = survey.kept(top).filter(turns_page).filter_map(|link| {
        let mut wrappers = link.ancestors().take_while(is_bar).filter(|node| node.is_block());
        let nearest = wrappers.next()?;
        let table = matches!(nearest.name(), "td" | "th").then(|| wrappers.find(|node| node.name() == "table"));
        Some(table.flatten().unwrap_or(nearest))
    });
    let mut bars: Vec<Node<'a>> = bars.collect();
    // The copy at the foot of the page often lacks those attributes.
    if let Some(&first) = bars.first().filter(|first| survey[**first].text > survey[**first].linked) {
        bars.extend(last_copy(survey, top, first));
    }
    bars
}

/// A link such as `[Next page]` or `>>`, on a line that has nothing but a few links.
fn is_labelled_pager<'a>(survey: &Survey<'a>, link: Node<'a>) -> bool {
    let Some(label) = link.children().next().and_then(Node::text).filter(|_| survey[link].linked <= 20) else {
        return false;
    };
    let label = label.trim_matches(|c: char| c.is_whitespace() || matches!(c, '[' | ']'));
    let is_named = |text: &str| {
        let (way, unit) = text.split_once(' ').unwrap_or((text, ""));
        matches!(way, "Next" | "Prev" | "Previous")
            && ["page", "chapter", "section"].iter().any(|it| unit.eq_ignore_ascii_case(it))
    };
    // Alone, these are as often the name of a method or an operator.
    let is_explained = matches!(label, "<" | ">" | "<<" | ">>" | "Next" | "Prev" | "Previous")
        && link.attr("title").is_some_and(|title| title.starts_with("Next ") || title.contains("revious "));
    (is_named(label) || is_explained)
        && link.ancestors().find(|it| it.is_block()).is_some_and(|line| {
            let mut unlinked = line.walk(|it| it.name() != "a").filter_map(Node::text);
            survey[line].text < FEW_SENTENCES
                && line.span().len() < 100
                && unlinked.all(|text| !text.contains(char::is_alphabetic))
        })
}

/// The lines of links above the text that come again at its end.
fn repeated<'a>(survey: &Survey<'a>, top: Node<'a>) -> Vec<Node<'a>> {
    let mut text = 0;
    let opening = survey.kept(top).take_while(|node| {
        text += if node.text().is_some() { survey[*node].text } else { 0 };
        text < FEW_SENTENCES && node.heading_level().is_none()
    });
    let is_bar = |node: &Node<'a>| {
        let holds = survey[*node];
        matches!(node.name(), "div" | "p" | "center")
            && holds.blocks == 1
            && holds.linked > 0
            && holds.unlinked() < FEW_WORDS / 3
            && survey.kept(*node).filter(|it| it.name() == "a").count() > 2
    };
    let is_at_end = |node: &Node<'a>| {
        let after = (node.span().end..top.span().end).map(|index| top.at(index));
        after.filter(|it| it.text().is_some()).map(|it| survey[it].text).sum::<u32>() < FEW_SENTENCES
    };
    let bars = opening.filter(is_bar).take(MAX_OPENING_BARS);
    bars.filter_map(|bar| Some([bar, last_copy(survey, top, bar).filter(is_at_end)?])).flatten().collect()
}

fn last_copy<'a>(survey: &Survey<'a>, top: Node<'a>, bar: Node<'a>) -> Option<Node<'a>> {
    let is_copy = |node: &Node<'a>| {
        survey[*node].text == survey[bar].text
            && survey[*node].linked == survey[bar].linked
            && node.name() == bar.name()
    };
    survey.kept(top).filter(is_copy).last().filter(|last| *last != bar && survey.line(*last) == survey.line(bar))
}
