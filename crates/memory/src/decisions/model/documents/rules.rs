//! The rules of a file such as `AGENTS.md`: one for each item or paragraph that does more than describe.

use std::collections::HashSet;

use forge_base::budget::line;

use super::Parsed;
use super::find::folder_of_rules;
use super::outline::{Block, Role};
use crate::decisions::memos::id_of;
use crate::decisions::model::MAX_STATEMENT_BYTES;
use crate::decisions::{Commitment, Key, Kind, Record};

const MOST_RULES: usize = 1_000;
const LEAD_BYTES: usize = 160;
const CODE_BYTES: usize = 300;
/// With one of these, a text tells the reader what to do wherever it stands.
const DIRECTIVES: &str = "always avoid cannot don dont ensure forbidden mandatory must never no not only prefer required \
    requires should shouldn use immer kein keine muss müssen nicht nie niemals soll";
const UNSPACED_DIRECTIVES: [&str; 5] = ["必须", "不要", "禁止", "使用", "ください"];
/// Under a heading with one of these, a text only describes, unless it has a directive.
const DESCRIBING: &str = "about architecture background contents introduction layout links overview rationale references \
    resources stack structure why";

fn has_word(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).any(|word| words.split_whitespace().any(|known| known == word))
}

fn directs(text: &str) -> bool {
    has_word(text, DIRECTIVES) || UNSPACED_DIRECTIVES.iter().any(|word| text.contains(word))
}

/// As in "`src/api/`: the handlers".
fn names_a_path(text: &str) -> bool {
    let Some((name, rest)) = text.strip_prefix('`').and_then(|rest| rest.split_once('`')) else { return false };
    name.contains(['/', '.']) && !name.contains(' ') && rest.trim_start().starts_with([':', '-', '–', '—'])
}

pub(super) fn read(parsed: &Parsed, path: &str) -> Vec<Record> {
    let files = files(parsed, path);
    let mut seen = HashSet::new();
    let mut records = Vec::new();
    let mut heading: Option<&Block> = None;
    // The paragraph or the items that end in a colon and lead up to the present item, by depth.
    let mut leads: Vec<Option<&str>> = Vec::new();
    for (at, block) in parsed.blocks.iter().enumerate() {
        let (own, next) = (block.text.trim(), parsed.blocks.get(at + 1));
        let depth = if let Role::Item(depth) = block.role { depth } else { 0 };
        let is_lead =
            own.ends_with(':') && next.is_some_and(|next| matches!(next.role, Role::Item(below) if below > depth));
        leads.resize(depth, None);
        let mut text = match leads.last().copied().flatten() {
            Some(lead) if lead.len() <= LEAD_BYTES => format!("{lead} {own}"),
            _ => own.to_owned(),
        };
        leads.push(is_lead.then_some(own));
        if let Some(code) = next.filter(|next| next.role == Role::Code && own.ends_with(':')) {
            text += &format!(" `{}`", line(&code.text.trim().replace('\n', "; "), CODE_BYTES));
        }
        let is_described = heading
            .is_none_or(|heading| has_word(&heading.text, DESCRIBING) || heading.level() == Some(1) && depth == 0);
        let is_rule = match block.role {
            _ if is_lead && own.len() <= LEAD_BYTES || own.starts_with('@') => false,
            Role::Code => false,
            Role::Heading(_) => own.split(' ').count() > 3 && has_word(own, "always never must avoid"),
            Role::Row => directs(own),
            Role::Item(_) if heading.is_none() => !names_a_path(own),
            Role::Item(_) | Role::Paragraph => {
                directs(&text) || !is_described && !names_a_path(own) && text.contains(' ')
            }
        };
        if block.level().is_some() {
            heading = Some(block);
        }
        for part in
            pieces(&line(&text, usize::MAX)).into_iter().filter(|part| is_rule && seen.insert((*part).to_owned()))
        {
            let mut record = Record::in_place(
                Kind::Constraint,
                part,
                id_of("rule", &format!("{path} {part}")),
                &format!("{path}:{}", block.line),
                Commitment::Decided,
            );
            record.add(Key::Topic, heading.map(|heading| line(&heading.text, 100)));
            record.add(Key::RelatedFiles, &files);
            records.push(record);
        }
    }
    records.truncate(MOST_RULES);
    records
}

/// A long text is cut between its sentences.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > MAX_STATEMENT_BYTES {
        let most = text.floor_char_boundary(MAX_STATEMENT_BYTES);
        let (piece, rest) = text.split_at(text[..most].rfind(". ").map_or(most, |at| at + 1));
        pieces.push(piece);
        text = rest.trim_start();
    }
    pieces.push(text);
    pieces
}

/// The globs of a file's frontmatter, or else its folder.
fn files(parsed: &Parsed, path: &str) -> Vec<String> {
    let folder = folder_of_rules(path);
    let always = parsed.fields.get("alwaysapply").is_some_and(|value| value.to_string().contains("true"));
    let given = ["paths", "globs", "applyto"].into_iter().flat_map(|key| parsed.texts(key)).filter(|_| !always);
    let mut globs = Vec::new();
    for list in given {
        let mut braces = 0;
        let is_between = |c: char| {
            braces += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && braces == 0
        };
        globs.extend(
            list.split(is_between).map(|glob| glob.trim_matches([' ', '"', '\'', '[', ']']).trim_start_matches("./")),
        );
    }
    globs.retain(|glob| !glob.is_empty());
    if globs.is_empty() || globs.iter().any(|glob| ["*", "**", "**/*"].contains(glob)) {
        return Vec::from_iter(folder.strip_suffix('/').map(str::to_owned));
    }
    let anywhere = |glob: &str| if folder.is_empty() || glob.contains('/') { "" } else { "**/" };
    globs.into_iter().map(|glob| format!("{folder}{}{glob}", anywhere(glob))).collect()
}
