//! Finds a page's own content and its title, and drops the furniture in and around them.

use crate::bars;
use crate::names::Kinds;
use crate::survey::{FEW_SENTENCES, FEW_WORDS, Survey};
use crate::tree::Node;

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
    let mut stated = stated.unwrap_or_default();
    stated.truncate(stated.floor_char_boundary(2 * MAX_TITLE_BYTES));
    let page = survey[root];
    let landmark = landmark(survey);
    let top = landmark.unwrap_or(root);
    let outer_heading = (survey.kept(root).filter(|node| node.name() == "h1").take(3))
        .map(|heading| survey.line(heading))
        .find(|text| !text.is_empty() && stated.starts_with(text));

    survey.drop_where(top, |survey, node| is_furniture(survey, node, top) && !is_in_code(survey, node));
    drop_headings_of_menus(survey, top);
    bars::drop(survey, top);
    if landmark.is_none() {
        survey.drop_where(top, |survey, node| is_site_header(survey, node, &stated));
    }
    drop_surroundings(survey, top, &stated);
    if landmark.is_none() {
        // The generator's line is often followed by the version's.
        _ = drop_imprint(survey, top) && drop_imprint(survey, top);
    }
    let heading = title_heading(survey, top, &stated);
    if let Some(heading) = heading {
        drop_links_around(survey, top, heading, landmark.is_some());
    } else {
        drop_opening_contents(survey, top);
    }

    let title = heading.map(|heading| survey.line(heading)).or(outer_heading).unwrap_or(stated);
    let title = title[..title.floor_char_boundary(MAX_TITLE_BYTES)].to_owned();
    let holds = survey[top];
    let is_bare =
        holds.text < FEW_WORDS / 2 && holds.prose < FEW_WORDS / 4 && holds.listings + holds.linked + holds.images == 0;
    let is_shell = is_bare && (holds.text == 0 || (holds.headings == 0 && page.linked == 0)) && waits_for_script(root);
    Content { top, heading, title: Some(title).filter(|title| !title.is_empty()), is_shell }
}

fn waits_for_script(root: Node<'_>) -> bool {
    let is_program =
        |node: Node<'_>| node.name() == "script" && !node.attr("type").is_some_and(|it| it.contains("json"));
    root.find(is_program).is_some() && root.find(|node| node.name() == "frameset").is_none()
}

/// The element that the page itself marks as its main part.
fn landmark<'a>(survey: &Survey<'a>) -> Option<Node<'a>> {
    let mut found = survey.root;
    while let Some(inner) = largest(survey, found, |node| survey.is_landmark(node)) {
        // A page may put only a banner there, or show the element in an example.
        if survey[inner].prose < survey[found].prose / 4
            && survey[found].prose > FEW_SENTENCES
            && survey[inner].top_headings == 0
        {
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

/// Inside code, a box with a name from the code is part of it. A bar of tools has buttons or links only.
fn is_in_code(survey: &Survey<'_>, node: Node<'_>) -> bool {
    node.ancestors().any(|it| survey.is_listing(it))
        && survey.kept(node).filter_map(Node::text).any(|it| it.contains('\n'))
}

fn is_furniture(survey: &Survey<'_>, node: Node<'_>, top: Node<'_>) -> bool {
    let holds = survey[node];
    let name = node.name();
    // The page of a frame that holds the menu.
    if name == "body" {
        return survey.is(node, Kinds::NAVIGATION) && holds.is_mostly_links() && holds.headings + holds.prose == 0;
    }
    // Wrappers are often named after the sidebar or the bar that they leave room for.
    let is_bulk = holds.unlinked() > survey[top].unlinked() / 2
        && (holds.prose > FEW_SENTENCES || (holds.top_headings > 0 && holds.top_headings == survey[top].top_headings));
    if is_bulk || holds.listings + holds.landmarks > 0 || name == "html" {
        return false;
    }
    let has_notes = || node.descendants().any(|node| survey.is(node, Kinds::FOOTNOTE));
    match (name, node.role()) {
        // A list of the pages below this one is what an index page has to say.
        ("nav", _) if survey.is(node, Kinds::CONTENTS_LIST) && !survey.is(node, Kinds::NAVIGATION) => {
            return holds.local * 2 >= holds.linked || !node.ancestors().any(|it| it.name() == "article");
        }
        ("nav" | "search", _) | (_, "navigation" | "search" | "menu" | "menubar" | "toolbar" | "dialog") => {
            return true;
        }
        (_, "banner" | "contentinfo") => {
            return holds.top_headings == 0 || survey[top].top_headings > holds.top_headings;
        }
        ("footer", _) => {
            return !node.ancestors().any(|it| matches!(it.name(), "blockquote" | "figure")) && !has_notes();
        }
        ("aside", _) | (_, "complementary") if holds.is_mostly_links() && holds.prose < FEW_WORDS => {
            let is_sentence = holds.blocks == 2 && holds.prose > FEW_WORDS / 10;
            return !is_sentence && !survey.is(node, Kinds::ADMONITION | Kinds::FOOTNOTE);
        }
        _ => {}
    }
    if node.heading_level() > Some(1) {
        return survey.is(node, Kinds::FURNITURE);
    }
    let is_box =
        matches!(name, "div" | "section" | "aside" | "header" | "ul" | "ol" | "dl" | "table" | "form" | "details")
            || name.contains('-')
            || (name == "td" && holds.blocks > 1)
            || matches!(name, "p" | "address" | "img")
            || (name == "a" && node.parent().is_some_and(|parent| matches!(parent.name(), "div" | "body" | "main")));
    let has_columns =
        || name == "table" && ["th", "ul"].iter().all(|part| node.find(|it| it.name() == *part).is_some());
    // Below the page's own title, it is not the site's motto.
    let is_subtitle = || {
        node.classes().any(|class| class == "tagline")
            && node.parent().is_some_and(|it| survey[it].top_headings == 1 && survey[it].linked < survey[it].text / 2)
            && !node.ancestors().any(|it| it.name() == "header" || survey.is(it, Kinds::HEADER))
    };
    if !is_box
        || (node.attr("class") == Some("related") && has_columns())
        || (survey.is(node, Kinds::FURNITURE) && is_subtitle())
        || survey.is(node, Kinds::ADMONITION)
        || (holds.top_headings > 0 && holds.top_headings == survey[top].top_headings && holds.prose > 0)
    {
        return false;
    }
    let is_slight = holds.prose < FEW_WORDS && holds.unlinked() < FEW_SENTENCES;
    let lists_this_page = holds.is_mostly_links() && holds.local * 2 > holds.linked && holds.prose < FEW_WORDS;
    let is_local_contents = node.classes().any(|class| class == "contents") && holds.headings == 0;
    (survey.is(node, Kinds::NAVIGATION)
        && (holds.is_mostly_links() || (is_slight && (holds.linked > 0 || holds.prose == 0))))
        || (lists_this_page && (survey.is(node, Kinds::CONTENTS_LIST) || is_local_contents))
        || (survey.is(node, Kinds::CONTENTS_LIST) && holds.linked == 0 && is_slight && holds.headings == 0)
        || (survey.is(node, Kinds::FURNITURE) && holds.unlinked() < FEW_SENTENCES && !has_notes())
}

/// Drops each heading that had only a table of contents below it.
fn drop_headings_of_menus<'a>(survey: &mut Survey<'a>, top: Node<'a>) {
    let is_left_over = |heading: &Node<'a>| {
        let mut below = heading.later_siblings().filter(|it| it.text().is_none() || survey[*it].text > 0);
        below.next().is_some_and(|list| !survey.is_kept(list) && survey.is(list, Kinds::CONTENTS_LIST))
            && below.next().is_some_and(|next| next.heading_level() == heading.heading_level())
    };
    let headings = survey.kept(top).filter(|node| node.heading_level() > Some(1)).filter(is_left_over);
    survey.drop_all(headings.collect());
}

/// A header that belongs to the site, as opposed to an article's or one that holds the page's title.
fn is_site_header(survey: &Survey<'_>, node: Node<'_>, stated: &str) -> bool {
    let holds = survey[node];
    let names_page = |heading: Node<'_>| {
        let is_titled = heading.heading_level().is_some() || survey.is(heading, Kinds::TITLE);
        let is_only_title = heading.name() == "h1" && survey[survey.root].top_headings == 1 && !holds.is_mostly_links();
        is_titled
            && !leads_away(survey, heading)
            && (is_only_title || is_stated(survey, heading, stated) || has_first_word(survey, heading, stated))
    };
    (node.name() == "header" || (node.name() == "div" && survey.is(node, Kinds::HEADER)))
        && holds.listings == 0
        && holds.unlinked() < FEW_SENTENCES
        && !node.ancestors().any(|it| matches!(it.name(), "article" | "section"))
        && is_at_start(survey, node)
        && !survey.kept(node).any(names_page)
}

/// Whether all its text is a link to another page.
fn leads_away(survey: &Survey<'_>, node: Node<'_>) -> bool {
    survey[node].linked - survey[node].local == survey[node].text
}

/// Whether no more than a banner comes before `node`.
fn is_at_start(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let before = node.ancestors().flat_map(|wrapper| wrapper.children().take_while(|child| !child.contains(node)));
    let mut text = 0;
    before.take(100).all(|it| {
        text += survey[it].unlinked();
        text < FEW_SENTENCES && survey[it].headings == 0
    })
}

/// Whether the element's text is in the page's `<title>`, and is not the site's name at the end of that.
fn is_stated(survey: &Survey<'_>, node: Node<'_>, stated: &str) -> bool {
    let is_short = (1..=MAX_TITLE_BYTES).contains(&(survey[node].text as usize));
    let own = [" | ", " - ", " — ", " – ", " · "].iter().filter_map(|dash| stated.rfind(dash)).max();
    is_short && stated.find(&survey.line(node)).is_some_and(|at| own.is_none_or(|end| at < end))
}

/// Whether a heading holds the word that the page's `<title>` starts with, and more.
fn has_first_word(survey: &Survey<'_>, heading: Node<'_>, stated: &str) -> bool {
    let word = stated.split(' ').next().filter(|word| word.len() > 3 && survey[heading].text as usize > word.len());
    heading.heading_level().is_some() && word.is_some_and(|word| survey.line(heading).contains(word))
}

/// Where one element is named as the content, drops what lies around it and has no substance.
fn drop_surroundings<'a>(survey: &mut Survey<'a>, top: Node<'a>, stated: &str) {
    let is_named = |node: Node<'_>| {
        node.name() == "article"
            || (node.is_block() && !matches!(node.name(), "pre" | "body") && survey.is(node, Kinds::CONTENT))
    };
    let Some(named) = largest(survey, top, is_named) else { return };
    let inside = survey[named];
    let all = survey[top];
    let has_title = |node: Node<'a>| {
        survey
            .kept(node)
            .any(|it| survey.is(it, Kinds::TITLE) && survey[it].linked == 0 && is_stated(survey, it, stated))
    };
    let is_body = inside.unlinked() * 2 > all.unlinked() || inside.top_headings > 0 || has_title(named);
    // An element of that name in the middle of the text is the body of a note or a listing.
    if !is_body || (inside.headings == 0 && all.headings > 1) {
        return;
    }
    let first_heading = survey.kept(top).find(|node| node.name() == "h1").map_or(0, |heading| heading.index);
    let is_introduced = inside.top_headings == 0 && all.top_headings > 0;
    let has_substance = |node: Node<'a>| {
        let holds = survey[node];
        let is_titled = holds.headings > 0 && !holds.is_mostly_links();
        let is_text = !node.is_block() || matches!(node.name(), "p" | "ul" | "ol" | "dl" | "table" | "article");
        let follows_title = is_introduced && node.name() != "div";
        holds.listings > 0
            || holds.prose > 0
            || holds.unlinked() > if node.index < named.index { FEW_SENTENCES } else { FEW_WORDS }
            || (is_introduced && (first_heading..named.index).contains(&node.index))
            || is_titled
            || (is_text
                && (follows_title || node.name() == "article" || !holds.is_mostly_links())
                && node.name() != "a")
            || survey.is(node, Kinds::FOOTNOTE | Kinds::ADMONITION | Kinds::CONTENTS_LIST)
            || has_title(node)
    };
    let is_column = |node: Node<'a>| {
        node.name() == "aside" && inside.top_headings > 0 && !survey.is(node, Kinds::ADMONITION | Kinds::FOOTNOTE)
    };
    let around = beside(top, named).filter(|node| is_column(*node) || !has_substance(*node));
    survey.drop_all(around.filter(|node| !survey[*node].is_empty()).collect());
}

/// Drops the line of small print that ends a page which has no footer, and says whether there was one.
fn drop_imprint<'a>(survey: &mut Survey<'a>, top: Node<'a>) -> bool {
    let last_parts = std::iter::successors(Some(top), |node| survey.parts(*node).last());
    let mut short = last_parts
        .take_while(|node| !survey.is(*node, Kinds::FOOTNOTE) && !matches!(node.name(), "li" | "td" | "dd" | "pre"));
    let is_imprint = |node: &Node<'_>| {
        let is_small =
            matches!(node.name(), "address" | "small") || (node.name() == "font" && node.attr("size") == Some("-1"));
        let is_line = || {
            node.ancestors()
                .find(|it| it.is_block())
                .is_some_and(|it| it.name() != "p" || survey[it].text == survey[*node].text)
        };
        is_small && survey[*node].text < FEW_SENTENCES / 2 && survey[*node].text < survey[top].text && is_line()
    };
    let imprint = short.find(is_imprint);
    survey.drop_all(Vec::from_iter(imprint));
    imprint.is_some()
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
    let names_site = |node: &Node<'_>| leads_away(survey, *node) && !is_stated(survey, *node, stated);
    let opening: Vec<Node<'a>> =
        opening.filter(|node| is_titled(node) && !is_in_note(node) && !names_site(node)).collect();
    let first_top = opening.iter().copied().find(|node| node.name() == "h1");
    let up_to_top = opening.iter().copied().filter(|node| first_top.is_none_or(|first| node.index <= first.index));
    let is_whole = |node: &Node<'a>| {
        let text = survey.line(*node);
        node.heading_level().is_some()
            || text.len() * 2 > stated.len()
            || stated.starts_with(&text)
            || stated.ends_with(&text)
    };
    let mut named = up_to_top.take(4).filter(|node| is_stated(survey, *node, stated) && is_whole(node));
    let leads = |heading: &Node<'a>| {
        let peers =
            survey.kept(top).filter(|node| node.heading_level().is_some_and(|it| Some(it) <= heading.heading_level()));
        has_first_word(survey, *heading, stated) || peers.count() == 1
    };
    // In a manual page, the first of several such headings is that of the section which gives the name.
    let is_section = |first: &Node<'a>| {
        let name = stated.split(' ').next().unwrap_or_default();
        let below = || first.later_siblings().find(|it| survey[*it].text > 0).map(|it| survey.line(it));
        survey[top].top_headings > 1
            && survey.line(*first).chars().all(char::is_uppercase)
            && below().is_some_and(|text| text.split(' ').next() == Some(name) || text.contains(" - "))
            && !name.is_empty()
    };
    let unnamed_top = first_top.filter(|first| !is_section(first));
    (first_top.filter(|first| is_stated(survey, *first, stated)).or_else(|| named.next()).or(unnamed_top))
        .or_else(|| opening.iter().copied().find(|node| node.heading_level().is_some()).filter(leads))
}

/// Drops unnamed menus: the links above the title and, where the page marks no main part, the columns of links
/// beside the element that holds the title and the text.
fn drop_links_around<'a>(survey: &mut Survey<'a>, top: Node<'a>, heading: Node<'a>, is_marked: bool) {
    let holds_text =
        |node: &Node<'_>| survey[*node].prose > FEW_WORDS && survey[*node].prose * 5 >= survey[top].prose * 4;
    let body = heading.ancestors().take_while(|node| !is_marked && top.contains(*node)).find(holds_text);
    let menus = beside(top, heading).filter(|node| {
        let holds = survey[*node];
        let is_column = matches!(node.name(), "div" | "td" | "tr" | "table" | "center")
            && body.is_some_and(|body| !body.contains(*node))
            && !survey.is(*node, Kinds::CONTENTS_LIST | Kinds::FOOTNOTE)
            && holds.headings == 0;
        let is_subtitle = survey.is(*node, Kinds::TITLE) && holds.blocks == 1 && node.parent() == heading.parent();
        holds.is_mostly_links()
            && !(is_subtitle && holds.unlinked() > 0)
            && holds.listings == 0
            && holds.prose < FEW_WORDS
            && (node.index < heading.index || is_column)
    });
    survey.drop_all(menus.collect());
}

/// Drops the list of its own sections that opens a page which has no title to stand above.
fn drop_opening_contents<'a>(survey: &mut Survey<'a>, top: Node<'a>) {
    let is_contents = |node: &Node<'_>| {
        matches!(node.name(), "ul" | "ol") && survey[*node].local == survey[*node].text && survey[top].top_headings > 1
    };
    let list = survey.first_text(top).and_then(|text| text.ancestors().filter(is_contents).last());
    survey.drop_all(Vec::from_iter(list));
}
