//! Blocks of code: their text as the author typed it, and their language.

use crate::names::Kinds;
use crate::survey::Survey;
use crate::tree::Node;

/// Languages that highlighters name with a class and no prefix.
const BARE_LANGUAGES: &str = "bash c clojure console cpp csharp css diff dockerfile elixir erl erlang go haskell html ini \
    java javascript js json kotlin lisp lua makefile ocaml perl php powershell python r ruby rust scala scheme sh \
    shell sql swift toml ts typescript xml yaml";
const NO_LANGUAGE: &[&str] = &["auto", "default", "none", "nohighlight", "null", "undefined", "plain", "plaintext"];

pub(crate) struct Listing {
    pub(crate) language: String,
    pub(crate) code: String,
}

/// Tells the survey which elements are blocks of code.
pub(crate) fn mark_listings(survey: &mut Survey<'_>) {
    let mut end = 0;
    for node in survey.root.descendants() {
        if node.index >= end && is_listing(survey, node) {
            end = node.span().end;
            survey.mark_listing(node, has_several_lines(survey, node));
        }
    }
    survey.recount();
}

fn is_listing(survey: &Survey<'_>, node: Node<'_>) -> bool {
    let is_line = |child: Node<'_>| survey.is(child, Kinds::LINE);
    match node.name() {
        "pre" | "xmp" | "listing" | "plaintext" => true,
        "div" if survey.is(node, Kinds::CODE) => {
            let is_preformatted = node.has_style("white-space", "pre") && node.find(|it| it.name() == "pre").is_none();
            is_preformatted || (node.child_elements().any(is_line) && node.find(|it| it.name() == "pre").is_none())
        }
        "code" => {
            let stands_alone = node.parent().is_some_and(|parent| {
                parent.is_block()
                    && !matches!(parent.name(), "td" | "th" | "dt")
                    && survey[parent].text == survey[node].text
            });
            let is_in_paragraph = node.parent().is_some_and(|parent| parent.name() != "div");
            let is_broken = || node.child_elements().any(|child| child.name() == "br" || is_line(child));
            // With links in it, it is a signature that the generator wrapped.
            let is_plain = !is_in_paragraph && survey[node].linked == 0;
            stands_alone && (is_broken() || is_plain) && has_several_lines(survey, node)
        }
        _ => false,
    }
}

fn has_several_lines(survey: &Survey<'_>, listing: Node<'_>) -> bool {
    text(survey, listing).contains('\n')
}

/// One listing, unless the element holds the same example in several languages.
pub(crate) fn listings(survey: &Survey<'_>, block: Node<'_>) -> Vec<Listing> {
    let parts: Vec<Node<'_>> = survey.parts(block).collect();
    let languages = || parts.iter().map(|part| (part.name() == "code").then(|| language_of(*part)).flatten());
    let are_variants =
        languages().all(|it| it.is_some()) && languages().zip(languages().skip(1)).any(|(one, next)| one != next);
    let listing = |node: Node<'_>| Listing { language: language(survey, node), code: text(survey, node) };
    if are_variants { parts.iter().copied().map(listing).collect() } else { vec![listing(block)] }
}

fn text(survey: &Survey<'_>, listing: Node<'_>) -> String {
    let mut code = String::new();
    if listing.name() == "code" && listing.find(|node| node.name() == "br").is_some() {
        push_broken_lines(survey, listing, &mut code);
    } else {
        push_children(survey, listing, listing.name() != "div", &mut code);
    }
    let code = code
        .replace('\u{a0}', " ")
        .replace(|c: char| c == '\u{200b}' || (c.is_control() && !matches!(c, '\n' | '\t')), "");
    let start = code.len() - code.trim_start().len();
    code[code[..start].rfind('\n').map_or(0, |end| end + 1)..].trim_end().to_owned()
}

/// Outside `<pre>`, only `<br>` ends a line and only no-break spaces indent one.
fn push_broken_lines(survey: &Survey<'_>, listing: Node<'_>, code: &mut String) {
    for node in survey.kept(listing) {
        if node.name() == "br" {
            code.push('\n');
        }
        for c in node.text().unwrap_or_default().chars() {
            if !c.is_ascii_whitespace() {
                code.push(c);
            } else if !code.is_empty() && !code.ends_with([' ', '\n']) {
                code.push(' ');
            }
        }
    }
}

fn push_children(survey: &Survey<'_>, parent: Node<'_>, keeps_gaps: bool, code: &mut String) {
    let is_line = |node: Node<'_>| survey.is(node, Kinds::LINE) || (node.is_block() && node.name() != "td");
    let has_gaps = !keeps_gaps && parent.child_elements().any(is_line);
    for node in parent.children().filter(|child| survey.is_kept(*child)) {
        match node.text() {
            Some(_) if has_gaps && survey[node].text == 0 => {}
            Some(text) => code.push_str(text),
            None if node.name() == "br" => code.push('\n'),
            None if is_line(node) => {
                let start = code.len();
                push_children(survey, node, keeps_gaps, code);
                if !keeps_gaps && code[start..].trim_start_matches([' ', '\u{a0}']).is_empty() {
                    code.truncate(start);
                }
                let breaks = |next: Node<'_>| {
                    next.name() == "br" || (!has_gaps && next.text().is_some_and(|it| it.starts_with('\n')))
                };
                let is_ended = code[start..].ends_with('\n') || node.next_sibling().is_some_and(breaks);
                if !is_ended && (code.len() > start || survey.is(node, Kinds::LINE) || node.name() == "tr") {
                    code.push('\n');
                }
            }
            None => push_children(survey, node, keeps_gaps, code),
        }
    }
}

fn language(survey: &Survey<'_>, listing: Node<'_>) -> String {
    let inner = listing.child_elements().filter(|child| child.name() == "code").take(1);
    let wrappers = listing
        .ancestors()
        .take(8)
        .take_while(|it| survey[*it].listings == 1 && !matches!(it.name(), "body" | "main" | "article"));
    let named = inner.chain([listing]).chain(wrappers).find_map(language_of);
    let named = named.or_else(|| implied_language(listing)).unwrap_or_default().to_ascii_lowercase();
    let name = named.split(|c: char| !c.is_ascii_alphanumeric() && !"+#-_.".contains(c)).next().unwrap_or_default();
    if NO_LANGUAGE.contains(&name) || name.len() > 30 { String::new() } else { name.to_owned() }
}

fn language_of(node: Node<'_>) -> Option<&str> {
    let is_code = matches!(node.name(), "pre" | "code");
    let prefixes: &[&str] = match is_code {
        true => &["language-", "lang-", "highlight-", "src-", "syntax-", "brush:"],
        false => &["language-", "highlight-source-", "highlight-text-", "highlight-"],
    };
    let attribute = || {
        let keys = ["data-language", "data-lang", "data-code-language", "language"];
        keys.iter().find_map(|key| node.attr(key)).or(node.attr("lang").filter(|it| is_code && is_bare_language(it)))
    };
    let prefixed = || prefixes.iter().find_map(|prefix| node.classes().find_map(|class| class.strip_prefix(prefix)));
    let after_marker = || node.classes().skip_while(|class| !matches!(*class, "brush:" | "sourceCode")).nth(1);
    let is_highlighted = is_code || node.classes().any(|class| class == "highlight");
    let bare = || node.classes().find(|class| is_highlighted && is_bare_language(class));
    let is_given = |name: &&str| !name.is_empty();
    attribute().filter(is_given).or_else(|| prefixed().filter(is_given)).or_else(after_marker).or_else(bare)
}

/// A known language in the class of the wrapper, as in `example-erl` or `c-decl`, or of the tokens, as in `ruby-keyword`.
fn implied_language<'a>(listing: Node<'a>) -> Option<&'a str> {
    let is_for_code = |word: &str| matches!(word, "example" | "code" | "user" | "decl");
    let of_wrapper = listing.parent()?.classes().find_map(|class| match class.split_once('-')? {
        (word, language) | (language, word) if is_for_code(word) && is_bare_language(language) => Some(language),
        _ => None,
    });
    let of_token = |token: Node<'a>| {
        let (language, kind) = token.classes().next()?.split_once('-')?;
        (matches!(kind, "keyword" | "comment" | "identifier" | "constant") && is_bare_language(language))
            .then_some(language)
    };
    of_wrapper.or_else(|| listing.child_elements().take(4).find_map(of_token))
}

fn is_bare_language(name: &str) -> bool {
    BARE_LANGUAGES.split(' ').any(|language| language == name)
}
