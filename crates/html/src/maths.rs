//! Formulas as TeX, from the forms that KaTeX, MathJax and MathML leave in a page.

use crate::names::Kinds;
use crate::survey::Survey;
use crate::tree::{Node, one_line};

const DELIMITERS: [(&str, &str, bool); 3] = [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true)];

pub(crate) struct Formula {
    tex: String,
    pub(crate) is_display: bool,
}

impl Formula {
    fn new(tex: &str, is_display: bool) -> Option<Self> {
        // A line of TeX can look like a list item or a heading, so a formula gets one line, and loses its comments.
        let uncommented = tex.lines().map(|line| {
            let comment = line.match_indices('%').find(|(at, _)| !line[..*at].ends_with('\\'));
            comment.map_or(line, |(at, _)| &line[..at])
        });
        let tex = one_line(&uncommented.collect::<Vec<_>>().join(" "));
        // Where dollars mean nothing to the reader, this must still not be a tag.
        let mut safe = String::new();
        for c in tex.chars() {
            if safe.ends_with('<') && (c.is_ascii_alphabetic() || "/!?".contains(c)) {
                safe.push(' ');
            }
            safe.push(c);
        }
        (!safe.is_empty()).then_some(Self { tex: safe, is_display })
    }

    pub(crate) fn of(survey: &Survey<'_>, node: Node<'_>) -> Option<Self> {
        match node.name() {
            "script" => Self::new(node.children().next()?.text()?, node.attr("type")?.contains("display")),
            "math" => {
                let is_tex = |it: Node<'_>| it.attr("encoding").is_some_and(|encoding| encoding.ends_with("tex"));
                let source = node.find(is_tex).and_then(|it| it.children().next()?.text()).or(node.attr("alttext"));
                Self::new(
                    &source.map_or_else(|| from_mathml(node), str::to_owned),
                    node.attr("display") == Some("block"),
                )
            }
            _ if !survey.is(node, Kinds::MATHS) => None,
            "img" => {
                Self::delimited(node.attr("alt")?).or_else(|| Self::new(node.attr("alt")?.trim_matches('$'), false))
            }
            _ if node.child_elements().any(|child| survey[child].text > 0) => None,
            _ => {
                let text: String = node.children().filter_map(Node::text).collect();
                Self::delimited(&text).or_else(|| Self::new(&text, true).filter(|it| it.tex.starts_with("\\begin")))
            }
        }
    }

    fn delimited(text: &str) -> Option<Self> {
        let (before, formula, after) = Self::split(text)?;
        (before.trim().is_empty() && after.trim().is_empty()).then_some(formula)
    }

    /// The first formula in a text that a script would have typeset, with what stands before and after it.
    pub(crate) fn split(text: &str) -> Option<(&str, Self, &str)> {
        let (at, (opening, closing, is_display)) = text.match_indices(['\\', '$']).find_map(|(at, _)| {
            Some((at, DELIMITERS.into_iter().find(|(opening, ..)| text[at..].starts_with(opening))?))
        })?;
        let (tex, after) = text[at + opening.len()..].split_once(closing)?;
        Some((&text[..at], Self::new(tex, is_display)?, after))
    }

    pub(crate) fn markdown(&self) -> String {
        let dollars = if self.is_display { "$$" } else { "$" };
        format!("{dollars}{}{dollars}", self.tex)
    }
}

/// Whether the page loads a script that typesets the formulas in its text.
pub(crate) fn is_typeset_by_script(root: Node<'_>) -> bool {
    let sources = root.descendants().filter(|node| node.name() == "script").filter_map(|script| script.attr("src"));
    sources.map(str::to_ascii_lowercase).any(|source| source.contains("mathjax") || source.contains("katex"))
}

fn from_mathml(node: Node<'_>) -> String {
    if let Some(text) = node.text() {
        return text.trim().to_owned();
    }
    let is_shown = |child: &Node<'_>| {
        !child.name().starts_with("annotation") && child.text().is_none_or(|it| !it.trim().is_empty())
    };
    let parts: Vec<String> = node.children().filter(is_shown).map(from_mathml).collect();
    match (node.name(), &parts[..]) {
        ("msup" | "mover", [base, above]) => format!("{base}^{{{above}}}"),
        ("msub" | "munder", [base, below]) => format!("{base}_{{{below}}}"),
        ("msubsup" | "munderover", [base, below, above]) => format!("{base}_{{{below}}}^{{{above}}}"),
        ("mfrac", [above, below]) => format!("\\frac{{{above}}}{{{below}}}"),
        ("mroot", [base, degree]) => format!("\\sqrt[{degree}]{{{base}}}"),
        ("msqrt", _) => format!("\\sqrt{{{}}}", parts.concat()),
        ("mtr", _) => parts.join(" & "),
        ("mtable", _) => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
        _ => parts.concat(),
    }
}
