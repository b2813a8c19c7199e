//! Drops what a reader does not see as text: hidden elements, tooltips, controls and line numbers.

use crate::names::Kinds;
use crate::survey::Survey;
use crate::tabs::Labels;
use crate::tree::Node;

/// A control's label is no longer than this.
const LABEL_BYTES: u32 = 60;
/// What `<noscript>` holds is a plea for scripts, unless it is longer than this.
const PLEA_BYTES: u32 = 300;

pub(crate) fn drop_unseen(survey: &mut Survey<'_>, panels: &Labels) {
    let mut unseen = survey.outermost(survey.root, |survey, node| {
        let is_hidden =
            || is_hidden(survey, node) && !panels.contains_key(&node.index) && !is_shown_later(survey, node);
        is_tooltip(survey, node) || is_control(survey, node) || is_gutter(survey, node) || is_hidden()
    });
    let dots: Vec<Node<'_>> = unseen.iter().filter_map(|node| dot_before(*node)).collect();
    unseen.extend(dots);
    survey.drop_all(unseen);
}

/// The dot that sets a link apart from the others in its row.
fn dot_before(link: Node<'_>) -> Option<Node<'_>> {
    let before = link.at(link.index - 1);
    (link.name() == "a" && before.parent() == link.parent() && matches!(before.text()?.trim(), "·" | "•"))
        .then_some(before)
}

fn is_tooltip(survey: &Survey<'_>, node: Node<'_>) -> bool {
    survey.is(node, Kinds::TOOLTIP) || node.role() == "tooltip" || node.attr("popover").is_some()
}

fn is_hidden(survey: &Survey<'_>, node: Node<'_>) -> bool {
    survey.is(node, Kinds::HIDDEN)
        || node.attr("hidden").is_some_and(|value| value != "until-found")
        || node.attr("aria-hidden") == Some("true")
        || node.has_style("display", "none")
        || node.has_style("visibility", "hidden")
}

/// Hidden content that a click, a wider screen or a script brings out.
fn is_shown_later(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let holds = survey[node];
    let is_whole_page = holds.top_headings + holds.landmarks > 0 && holds.text > survey[survey.root].text / 2;
    // Screen readers get it from the note's label instead.
    let is_note_title = survey.is(node, Kinds::TITLE)
        && node.attr("aria-hidden").is_some()
        && node.parent().is_some_and(|it| survey.is(it, Kinds::ADMONITION));
    let is_panel = node.is_block() && survey.is(node, Kinds::TABS) && holds.prose > 0;
    is_whole_page
        || is_panel
        || is_note_title
        || survey.is(node, Kinds::REVEALED)
        || matches!(node.name(), "html" | "body" | "math")
        || matches!(node.role(), "tabpanel" | "region")
        || node.children().next().is_some_and(|child| child.name() == "math")
}

fn is_control(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let holds = survey[node];
    let is_label = holds.text <= LABEL_BYTES && holds.listings + holds.headings == 0;
    let is_beside_code = || node.ancestors().take(2).any(|wrapper| survey[wrapper].listings == 1);
    match node.name() {
        "button" => !is_part_of_text(survey, node),
        "label" => node.attr("for").is_some() && !node.parent().is_some_and(|set| survey.is(set, Kinds::TABS)),
        "noscript" => holds.text > 0 && holds.text < PLEA_BYTES && holds.listings == 0,
        "a" if is_permalink(survey, node) || node.attr("rel") == Some("edit") => true,
        "a" if is_label && is_source_link(survey, node) => true,
        "a" if is_label && (is_switch(survey, node) || is_way_up(survey, node)) => true,
        // Filters for the rows of a table.
        "caption" if holds.linked > 0 && survey.parts(node).all(|part| survey.is(part, Kinds::TABS)) => true,
        _ if survey.is(node, Kinds::LANGUAGE_LABEL) => is_label && is_beside_code(),
        // A heading's whole text can be its own link.
        _ if survey.is(node, Kinds::CONTROL) => is_label && !fills_heading(survey, node),
        _ => false,
    }
}

/// A link that leads nowhere, and is there to make a script show or hide something.
fn is_switch(survey: &Survey<'_>, link: Node<'_>) -> bool {
    if !link.attr("href").is_some_and(|target| target == "#" || target.starts_with("javascript:")) {
        return false;
    }
    let label = survey.line(link).to_lowercase();
    let is_named = |word: &str| ["class", "id"].iter().any(|key| link.attr(key).is_some_and(|it| it.contains(word)));
    let (verb, rest) = label.split_once(' ').unwrap_or((&label, ""));
    let is_command =
        matches!(verb, "show" | "hide" | "expand" | "collapse") && matches!(rest, "all" | "more" | "source");
    let stands_for_parent = link.parent().is_some_and(|it| it.name() == "dt") || fills_heading(survey, link);
    !stands_for_parent && (is_command || is_named("toggle") || (is_named("tooltip") && label.chars().count() == 1))
}

/// A link to the top of the page, on a line of its own.
fn is_way_up(survey: &Survey<'_>, link: Node<'_>) -> bool {
    let is_alone = |it: Node<'_>| matches!(it.name(), "div" | "p") && survey[it].text == survey[link].text;
    if !link.attr("href").is_some_and(|target| target.starts_with('#')) || !link.parent().is_some_and(is_alone) {
        return false;
    }
    let alt = link.child_elements().find_map(|image| image.attr("alt"));
    let label = alt.map_or_else(|| survey.line(link), str::to_owned).to_lowercase();
    let label = label.trim_matches(|c: char| !c.is_alphabetic());
    label == "top" || label.ends_with(" to top") || label == "top of page"
}

/// A link to the source code, beside a signature.
fn is_source_link(survey: &Survey<'_>, link: Node<'_>) -> bool {
    let is_in_signature = link.parent().is_some_and(|parent| survey.is(parent, Kinds::SIGNATURE));
    survey.is(link, Kinds::SIGNATURE) || (is_in_signature && link.attr("href").is_some_and(|it| it.contains("src")))
}

/// A button that is a heading, the question of an accordion or a word of a sentence.
fn is_part_of_text(survey: &Survey<'_>, button: Node<'_>) -> bool {
    let is_words = |node: Node<'_>| node.text().is_some() && survey[node].text > 0;
    let is_in_sentence = button.parent().is_some_and(|parent| matches!(parent.name(), "p" | "li" | "td"))
        && button.next_sibling().is_some_and(is_words);
    is_in_sentence || fills_heading(survey, button) || survey[button].headings > 0
}

fn fills_heading(survey: &Survey<'_>, node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.heading_level().is_some() && survey[parent].text == survey[node].text)
}

/// A sign that links to its own heading, or back from a footnote.
pub(crate) fn is_permalink(survey: &Survey<'_>, link: Node<'_>) -> bool {
    let is_sign = |c: char| {
        c.is_whitespace()
            || "#¶§🔗◆⚓∞↩↑⤴\u{200b}\u{fe0e}\u{fe0f}".contains(c)
            || ('\u{e000}'..='\u{f8ff}').contains(&c)
    };
    link.attr("href").is_some_and(|target| target.contains('#'))
        && link.descendants().all(|node| !matches!(node.name(), "code" | "img"))
        && link
            .walk(|node| node == link || survey.is_kept(node))
            .filter_map(Node::text)
            .all(|text| text.chars().all(is_sign))
}

/// Line numbers, beside the code or at the start of each line.
fn is_gutter(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let is_numbers = || {
        let mut texts = survey.kept(node).filter_map(Node::text);
        survey[node].text > 0 && texts.all(|text| text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace()))
    };
    let is_marked = survey.is(node, Kinds::GUTTER)
        || node.attr("data-nosnippet").is_some()
        || node.has_style("user-select", "none");
    if is_marked && !survey.is(node, Kinds::LINE) {
        // The wrapper of a numbered listing has the same names, and its code may be a number too.
        let is_with_code = |wrapper: Node<'_>| {
            survey[wrapper].listings > survey[node].listings
                || (survey.is_listing(wrapper) && survey[wrapper].text > survey[node].text)
        };
        let is_wrapper =
            survey[node].listings > 0 && node.name() != "td" && !node.ancestors().take(3).any(|it| it.name() == "td");
        return !is_wrapper && node.ancestors().take(6).any(is_with_code) && is_numbers();
    }
    // A notebook numbers its cells.
    if survey[node].listings == 1 && survey[node].text < 12 && node.classes().any(|class| class == "prompt") {
        return true;
    }
    let counts_lines = || {
        let numbers: Option<Vec<u64>> = survey.line(node).split(' ').map(|number| number.parse().ok()).collect();
        numbers.is_some_and(|numbers| numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])))
    };
    node.name() == "td"
        && survey[node].long_listings == 1
        && node.later_siblings().find(|cell| cell.name() == "td").is_some_and(|cell| survey[cell].listings == 1)
        && is_numbers()
        && counts_lines()
}
