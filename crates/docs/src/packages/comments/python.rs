//! Docstrings, and the `#:` comments of attributes.

use super::{Entry, Owners, dedented, identifier, indent, signature};

const QUOTES: [&str; 2] = ["\"\"\"", "'''"];
/// FastAPI and others document each parameter inside the signature.
const HEADER_LINES: usize = 2000;

pub(super) fn read(lines: &[&str]) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut owners = Owners::default();
    // The indentation of the function that we are in, whose own names are nobody's business.
    let mut function = None;
    let mut remarks = Vec::new();
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let (content, margin, start) = (line.trim(), indent(line), at);
        if content.is_empty() || content.starts_with('#') {
            remarks.extend(content.strip_prefix("#:"));
            at += 1;
            continue;
        }
        at += statement(&lines[at..]);
        let remark = dedented(&std::mem::take(&mut remarks));
        function = function.filter(|outer| *outer < margin);
        if function.is_some() {
            continue;
        }
        owners.leave(margin);
        if let Some(doc) = docstring(&lines[start..at]).filter(|_| entries.is_empty() && margin == 0) {
            entries.push(Entry { name: String::new(), line: 1, depth: 0, signature: String::new(), doc });
            continue;
        }
        let defined =
            ["def ", "async def ", "class "].iter().find_map(|word| Some((*word, content.strip_prefix(word)?)));
        let name = identifier(defined.map_or(content, |(_, rest)| rest));
        let is_assigned =
            content[name.len().min(content.len())..].trim_start().starts_with([':', '=']) && !content.ends_with(':');
        let next = lines[at..].iter().position(|line| !line.trim().is_empty()).map_or(lines.len(), |blank| at + blank);
        let own = (defined.is_some() || is_assigned).then(|| docstring(&lines[next..next + statement(&lines[next..])]));
        let is_public = !name.starts_with('_') || name.ends_with("__");
        if let Some(doc) =
            own.map(|own| own.unwrap_or(remark)).filter(|doc| is_public && (!doc.is_empty() || name == "__init__"))
        {
            let header = &lines[start..at];
            // Such a signature is the larger part of the docs, and must not be cut.
            let is_documented = header.len() > super::SIGNATURE_LINES;
            let doc =
                if is_documented { format!("{doc}\n\n{}", dedented(&header[super::SIGNATURE_LINES..])) } else { doc };
            let (name, line) = (owners.qualify(name, "."), start as u32 + 1);
            entries.push(Entry { name, line, depth: owners.depth(), signature: signature(header), doc });
        }
        match defined {
            Some(("class ", _)) => owners.0.push((margin, name)),
            Some(_) => function = Some(margin),
            None => {}
        }
    }
    entries
}

/// How many lines the statement takes that `lines` starts with: up to the end of its brackets and strings.
fn statement(lines: &[&str]) -> usize {
    let (mut depth, mut quote) = (0_usize, None);
    for (count, line) in lines.iter().enumerate() {
        let mut rest = line.as_bytes();
        while let [byte, ..] = rest {
            let opens = || QUOTES.into_iter().chain(["\"", "'"]).find(|mark| rest.starts_with(mark.as_bytes()));
            let mut step = 1;
            match (quote, byte) {
                (Some(_), b'\\') => step = 2,
                (Some(mark), _) if rest.starts_with(str::as_bytes(mark)) => (quote, step) = (None, str::len(mark)),
                (None, b'#') => break,
                (None, b'(' | b'[' | b'{') => depth += 1,
                (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
                (None, b'"' | b'\'') => (quote, step) = (opens(), opens().map_or(1, str::len)),
                _ => {}
            }
            rest = rest.get(step..).unwrap_or_default();
        }
        quote = quote.filter(|mark| mark.len() > 1);
        if quote.is_none() && (depth == 0 || count == HEADER_LINES) {
            return count + 1;
        }
    }
    lines.len()
}

/// The text of a statement that is only a string.
fn docstring(lines: &[&str]) -> Option<String> {
    let first = lines.first()?.trim().trim_start_matches(['r', 'u', 'R']);
    let mark = QUOTES.into_iter().chain(["\"", "'"]).find(|mark| first.starts_with(mark))?;
    let text = format!("{}\n{}", &first[mark.len()..], if lines.len() > 1 { gap(&lines[1..]) } else { String::new() });
    Some(text.rsplit_once(mark).map_or(text.as_str(), |(inside, _)| inside).trim().to_owned())
}

/// As [`dedented`], but with the blank line that ends a summary.
fn gap(lines: &[&str]) -> String {
    format!("{}{}", if lines[0].trim().is_empty() { "\n" } else { "" }, dedented(lines))
}
