//! Finds a page's own content and its title, and drops the furniture in and around them.

use crate::names::Kinds;
use crate::survey::Survey;
use crate::tree::Node;

/// Less text than this, in bytes, is a label or two.
const FEW_WORDS: u32 = 60;
/// More text than this is not a banner, a footer or what stands above a title.
const FEW_SENTENCES: u32 = 400;
const MAX_TITLE_BYTES: usize = 300;

pub(crate) struct Content<'a> {
    pub(crate) top: Node<'a>,
    /// The element that names the page.
    pub(crate) heading: Option<Node<'a>>,
    pub(crate) title: Option<String>,
    /// There is only a place that a script would fill.
    pub(crate) is_shell: bool,
}

pub(crate) fn select<'a>(survey: &mut Survey<'a>) -> Content<'a> {
    let root = survey.root;
    let stated = root.walk(|node| node.name() != "svg").find(|node| node.name() == "title").map(Node::line);
    let stated = stated.unwrap_or_default();
    let page = survey[root];
    let landmark = landmark(survey);
    let top = landmark.unwrap_or(root);
    let outer_heading = (survey.kept(root).filter(|node| node.name() == "h1").take(3))
        .map(|heading| survey.line(heading))
        .find(|text| !text.is_empty() && stated.starts_with(text));

    survey.drop_where(top, |survey, node| is_furniture(survey, node, top));
    drop_pagers(survey, top);
    if landmark.is_none() {
        survey.drop_where(top, |survey, node| is_site_header(survey, node, &stated));
    }
    drop_surroundings(survey, top, &stated);
    let heading = title_heading(survey, top, &stated);
    if let Some(heading) = heading {
        drop_links_around(survey, top, heading, landmark.is_some());
    }

    let title = heading.map(|heading| survey.line(heading)).or(outer_heading).unwrap_or(stated);
    let title = title[..title.floor_char_boundary(MAX_TITLE_BYTES)].to_owned();
    let holds = survey[top];
    let is_bare = holds.text < FEW_WORDS / 2 && holds.prose < FEW_WORDS / 4 && holds.listings + holds.linked == 0;
    let is_shell = is_bare && (holds.text == 0 || (holds.headings == 0 && page.linked == 0)) && waits_for_script(root);
    Content { top, heading, title: Some(title).filter(|title| !title.is_empty()), is_shell }
}

fn waits_for_script(root: Node<'_>) -> bool {
    let is_program = |node: Node<'_>| node.name() == "script" && !node.attr("type").is_some_and(|it| it.contains("json"));
    root.find(is_program).is_some() && root.find(|node| node.name() == "frameset").is_none()
}

/// The element that the page itself marks as its main part.
fn landmark<'a>(survey: &Survey<'a>) -> Option<Node<'a>> {
    let mut found = survey.root;
    while let Some(inner) = largest(survey, found, |node| survey.is_landmark(node)) {
        // A page may put only a banner there, or show the element in an example.
        if survey[inner].prose < survey[found].prose / 4 && survey[found].prose > FEW_SENTENCES && survey[inner].top_headings == 0 {
            break;
        }
        found = inner;
    }
    Some(found).filter(|found| *found != survey.root)
}

/// Of the nodes below `top` that `is_wanted` picks, the first with the most text.
fn largest<'a>(survey: &Survey<'a>, top: Node<'a>, is_wanted: impl Fn(Node<'a>) -> bool) -> Option<Node<'a>> {
    let wanted = survey.kept(top).skip(1).filter(|node| is_wanted(*node));
    wanted.min_by_key(|node| std::cmp::Reverse(survey[*node].text))
}

fn is_furniture(survey: &Survey<'_>, node: Node<'_>, top: Node<'_>) -> bool {
    let (holds, name) = (survey[node], node.name());
    // Wrappers are often named after the sidebar or the bar that they leave room for.
    let is_bulk = holds.unlinked() > survey[top].unlinked() / 2
        && (holds.prose > FEW_SENTENCES || (holds.top_headings > 0 && holds.top_headings == survey[top].top_headings));
    if is_bulk || holds.listings + holds.landmarks > 0 || matches!(name, "html" | "body") {
        return false;
    }
    let has_notes = || node.descendants().any(|node| survey.is(node, Kinds::FOOTNOTE));
    match (name, node.role()) {
        // A list of the pages below this one is what an index page has to say.
        ("nav", _) if survey.is(node, Kinds::CONTENTS_LIST) && !survey.is(node, Kinds::NAVIGATION) => {
            return holds.local * 2 >= holds.linked || !node.ancestors().any(|it| it.name() == "article");
        }
        ("nav" | "search", _) | (_, "navigation" | "search" | "menu" | "menubar" | "toolbar" | "dialog") => return true,
        (_, "banner" | "contentinfo") => return holds.top_headings == 0 || survey[top].top_headings > holds.top_headings,
        ("footer", _) => return !node.ancestors().any(|it| matches!(it.name(), "blockquote" | "figure")) && !has_notes(),
        ("aside", _) | (_, "complementary") if holds.is_mostly_links() && holds.prose < FEW_WORDS => {
            return !survey.is(node, Kinds::ADMONITION | Kinds::FOOTNOTE);
        }
        _ => {}
    }
    let is_box = matches!(name, "div" | "section" | "aside" | "header" | "ul" | "ol" | "dl" | "table" | "form" | "details")
        || name.contains('-')
        || (name == "td" && holds.blocks > 1)
        || (matches!(name, "p" | "address" | "a") && !node.parent().is_some_and(|parent| parent.name() == "p"));
    if !is_box || survey.is(node, Kinds::ADMONITION) || (holds.top_headings > 0 && holds.top_headings == survey[top].top_headings && holds.prose > 0) {
        return false;
    }
    let is_slight = holds.prose < FEW_WORDS && holds.unlinked() < FEW_SENTENCES;
    let lists_this_page = holds.is_mostly_links() && holds.local * 2 > holds.linked && holds.prose < FEW_WORDS;
    let is_local_contents = node.classes().any(|class| class == "contents") && holds.headings == 0;
    (survey.is(node, Kinds::NAVIGATION) && (holds.is_mostly_links() || (is_slight && (holds.linked > 0 || holds.prose == 0))))
        || (lists_this_page && (survey.is(node, Kinds::CONTENTS_LIST) || is_local_contents))
        || (survey.is(node, Kinds::CONTENTS_LIST) && holds.linked == 0 && is_slight && holds.headings == 0)
        || (survey.is(node, Kinds::FURNITURE) && holds.unlinked() < FEW_SENTENCES && !has_notes())
}

/// Drops the bars that hold the links to the next and the previous page.
fn drop_pagers<'a>(survey: &mut Survey<'a>, top: Node<'a>) {
    let turns_page = |node: &Node<'_>| {
        node.name() == "a"
            && (matches!(node.attr("rel"), Some("next" | "prev" | "previous" | "up"))
                || matches!(node.attr("accesskey"), Some("n" | "p" | "u" | "N" | "P" | "U")))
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
    survey.drop_all(bars.collect());
}

/// A header that belongs to the site, as opposed to an article's or one that holds the page's title.
fn is_site_header(survey: &Survey<'_>, node: Node<'_>, stated: &str) -> bool {
    let holds = survey[node];
    let names_page = |heading: Node<'_>| {
        let is_titled = heading.heading_level().is_some() || survey.is(heading, Kinds::TITLE);
        let is_only_title = heading.name() == "h1" && survey[survey.root].top_headings == 1 && !holds.is_mostly_links();
        is_titled && survey[heading].linked == 0 && (is_only_title || is_stated(survey, heading, stated))
    };
    (node.name() == "header" || (node.name() == "div" && survey.is(node, Kinds::HEADER)))
        && holds.listings == 0
        && holds.unlinked() < FEW_SENTENCES
        && !node.ancestors().any(|it| matches!(it.name(), "article" | "section"))
        && is_at_start(survey, node)
        && (holds.is_mostly_links() || !survey.kept(node).any(names_page))
}

/// Whether no more than a banner comes before `node`.
fn is_at_start(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let before = survey.root.walk(|it| survey.is_kept(it) && (it.contains(node) || it.parent().is_some_and(|parent| parent.contains(node))));
    let mut text = 0;
    before.take_while(|it| *it != node).filter(|it| !it.contains(node)).take(100).all(|it| {
        text += survey[it].unlinked();
        text < FEW_SENTENCES && survey[it].headings == 0
    })
}

/// Whether the element's text is in the page's `<title>`, which often adds the site's name.
fn is_stated(survey: &Survey<'_>, node: Node<'_>, stated: &str) -> bool {
    let is_short = (1..=MAX_TITLE_BYTES).contains(&(survey[node].text as usize));
    is_short && stated[..stated.floor_char_boundary(2 * MAX_TITLE_BYTES)].contains(&survey.line(node))
}

/// Where one element is named as the content, drops what lies around it and has no substance.
fn drop_surroundings<'a>(survey: &mut Survey<'a>, top: Node<'a>, stated: &str) {
    let is_named = |node: Node<'_>| {
        node.name() == "article" || (node.is_block() && !matches!(node.name(), "pre" | "body") && survey.is(node, Kinds::CONTENT))
    };
    let Some(named) = largest(survey, top, is_named) else { return };
    let (inside, all) = (survey[named], survey[top]);
    let has_title = |node: Node<'a>| {
        survey.kept(node).any(|it| survey.is(it, Kinds::TITLE) && survey[it].linked == 0 && is_stated(survey, it, stated))
    };
    let is_body = inside.unlinked() * 2 > all.unlinked() || inside.top_headings > 0 || has_title(named);
    // An element of that name in the middle of the text is the body of a note or a listing.
    if !is_body || (inside.headings == 0 && all.headings > 1) {
        return;
    }
    let has_substance = |node: Node<'a>| {
        let holds = survey[node];
        let is_titled = holds.headings > 0 && !holds.is_mostly_links();
        let is_text = !node.is_block() || matches!(node.name(), "p" | "ul" | "ol" | "dl" | "table" | "article");
        let follows_title = inside.top_headings == 0 && all.top_headings > 0 && node.name() != "div";
        holds.listings > 0
            || holds.prose > 0
            || holds.unlinked() > FEW_SENTENCES
            || is_titled
            || (is_text && (follows_title || node.name() == "article" || !holds.is_mostly_links()) && node.name() != "a")
            || survey.is(node, Kinds::FOOTNOTE | Kinds::ADMONITION | Kinds::CONTENTS_LIST)
            || has_title(node)
    };
    let is_column = |node: Node<'a>| node.name() == "aside" && inside.top_headings > 0 && !survey.is(node, Kinds::ADMONITION | Kinds::FOOTNOTE);
    let around = beside(top, named).filter(|node| is_column(*node) || !has_substance(*node));
    survey.drop_all(around.filter(|node| !survey[*node].is_empty()).collect());
}

/// The siblings of `inner`, and of its ancestors below `top`.
fn beside<'a>(top: Node<'a>, inner: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let wrappers = inner.ancestors().take_while(move |wrapper| top.contains(*wrapper));
    wrappers.flat_map(Node::children).filter(move |node| !node.contains(inner))
}

fn title_heading<'a>(survey: &Survey<'a>, top: Node<'a>, stated: &str) -> Option<Node<'a>> {
    let mut text = 0;
    let opening = top.walk(|node| survey[node].text > 0 && !survey.is_listing(node)).take_while(|node| {
        let is_linked = || node.ancestors().take(3).any(|it| it.name() == "a");
        text += if node.text().is_some() && !is_linked() { survey[*node].text } else { 0 };
        text < FEW_SENTENCES
    });
    let is_titled = |node: &Node<'_>| {
        node.heading_level().is_some()
            || (matches!(node.name(), "div" | "p") && survey.is(*node, Kinds::TITLE) && survey[*node].blocks == 1)
    };
    let is_in_note = |node: &Node<'_>| node.ancestors().take(2).any(|it| it != top && survey.is(it, Kinds::ADMONITION));
    let opening: Vec<Node<'a>> = opening.filter(|node| is_titled(node) && !is_in_note(node)).collect();
    let first_top = opening.iter().copied().find(|node| node.name() == "h1");
    let up_to_top = opening.iter().copied().filter(|node| first_top.is_none_or(|first| node.index <= first.index));
    let mut stated = up_to_top.take(4).filter(|node| is_stated(survey, *node, stated));
    let leads = |heading: &Node<'a>| {
        let level = heading.heading_level();
        level.is_some() && survey.kept(top).filter(|node| node.heading_level().is_some_and(|it| Some(it) <= level)).count() == 1
    };
    let only_top = || survey.kept(top).find(|node| node.name() == "h1" && survey[*node].text > 0);
    (survey[top].top_headings == 1).then(only_top).flatten().filter(|only| Some(*only) == first_top && is_first(survey, top, *only))
        .or_else(|| stated.next())
        .or(first_top)
        .or_else(|| opening.first().copied().filter(leads))
}

/// Whether no paragraph comes before `heading`.
fn is_first<'a>(survey: &Survey<'a>, top: Node<'a>, heading: Node<'a>) -> bool {
    beside(top, heading).filter(|node| node.index < heading.index).all(|node| survey[node].prose < FEW_WORDS)
}

/// Drops unnamed menus: the links above the title and, where the page marks no main part, the columns of links
/// beside the element that holds the title and the text.
fn drop_links_around<'a>(survey: &mut Survey<'a>, top: Node<'a>, heading: Node<'a>, is_marked: bool) {
    let holds_text = |node: &Node<'_>| survey[*node].prose > FEW_WORDS && survey[*node].prose * 5 >= survey[top].prose * 4;
    let body = heading.ancestors().take_while(|node| !is_marked && top.contains(*node)).find(holds_text);
    let menus = beside(top, heading).filter(|node| {
        let holds = survey[*node];
        let is_column = matches!(node.name(), "div" | "td" | "tr" | "table" | "center")
            && body.is_some_and(|body| !body.contains(*node))
            && !survey.is(*node, Kinds::CONTENTS_LIST | Kinds::FOOTNOTE)
            && holds.headings == 0;
        holds.is_mostly_links() && holds.listings == 0 && holds.prose < FEW_WORDS && (node.index < heading.index || is_column)
    });
    survey.drop_all(menus.collect());
}
