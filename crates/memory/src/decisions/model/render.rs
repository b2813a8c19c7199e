//! Writing a record's Markdown file. A change touches only its own lines, so comments and unknown keys stay.

use std::ops::Range;

use forge_base::slug;

use super::parse::{fold, parse, split};
use super::record::{Key, Kind, Record, State};
use super::yaml::scalar;

const MAX_NAME_BYTES: usize = 80;
/// A longer list has a line for each item.
const INLINE_LIST_BYTES: usize = 80;

/// The path of a new record: a slug and the id.
pub(crate) fn path(record: &Record) -> String {
    let folder = record.scope.folder();
    if record.kind == Kind::Goal {
        return format!("{folder}/goal.md");
    }
    let id = record.id.to_ascii_lowercase();
    let slug = slug::ascii(record.statement(), MAX_NAME_BYTES.saturating_sub(id.len() + "-.md".len()));
    format!("{folder}/{}/{slug}{}{id}.md", record.kind.plural(), if slug.is_empty() { "" } else { "-" })
}

pub(crate) fn render(record: &Record) -> String {
    let lines: String = entries(record).into_iter().map(|(_, entry)| entry).collect();
    format!("---\n{lines}---\n{}", body(record))
}

/// `text` changed so that it holds `record`. `None` if its layout does not allow that.
pub(crate) fn edit(text: &str, record: &Record) -> Option<String> {
    let (old, (yaml, old_body)) = (parse(&record.path, text).ok()??, split(text).ok()?);
    let mut yaml = yaml.to_owned();
    // A title that stood in the body moves up, because the body may be rewritten.
    let title_in_body = span(&yaml, "title").is_none();
    for ((key, before), (_, after)) in entries(&old).into_iter().zip(entries(record)) {
        if before != after || key == "title" && title_in_body {
            yaml.replace_range(span(&yaml, key).unwrap_or(yaml.len()..yaml.len()), &after);
        }
    }
    let body = if old.reason == record.reason && !title_in_body { old_body.to_owned() } else { body(record) };
    let edited = format!("---\n{yaml}---\n{body}");
    let read_back = parse(&record.path, &edited).ok()??;
    (entries(&read_back) == entries(record)).then_some(edited)
}

fn body(record: &Record) -> String {
    if record.reason.is_empty() { String::new() } else { format!("{}\n", record.reason) }
}

/// Every key with its lines, which are empty where it is unset.
fn entries(record: &Record) -> Vec<(&'static str, String)> {
    let single = |key: &'static str, value: Option<&str>| {
        (key, value.map(|value| format!("{key}: {}\n", scalar(value, false))).unwrap_or_default())
    };
    let on_the_ladder = !matches!(record.kind, Kind::Tension | Kind::Exploration);
    let (first, rest) = record.kind.as_str().split_at(1);
    let mut entries = vec![
        single("type", Some(&(first.to_uppercase() + rest))),
        single("id", Some(&record.id)),
        single("title", Some(record.statement()).filter(|statement| !statement.is_empty())),
        single("commitment", on_the_ladder.then_some(record.commitment.as_str())),
        single("state", (record.state != State::Active).then_some(record.state.as_str())),
    ];
    entries.extend(Key::ALL.iter().map(|&key| match record.text(key) {
        Some(_) if key.is_list() => (key.as_str(), list(key, record)),
        Some(time) if key.is_time() => (key.as_str(), format!("{key}: {time}\n")),
        value => single(key.as_str(), value),
    }));
    entries
}

pub(crate) fn list(key: Key, record: &Record) -> String {
    if key == Key::Checks && record.text(key).is_some() {
        return record.texts(key).fold(format!("{key}:\n"), |lines, check| lines + "  - " + check + "\n");
    }
    let inline = record.texts(key).map(|item| scalar(item, true)).collect::<Vec<_>>().join(", ");
    match inline.len() <= INLINE_LIST_BYTES {
        true => format!("{key}: [{inline}]\n"),
        false => {
            record.texts(key).fold(format!("{key}:\n"), |lines, item| lines + "  - " + &scalar(item, false) + "\n")
        }
    }
}

/// The bytes of a top-level key and of the lines that continue its value.
fn span(yaml: &str, key: &str) -> Option<Range<usize>> {
    let mut found = None::<Range<usize>>;
    let mut offset = 0;
    for line in yaml.split_inclusive('\n') {
        let start = offset;
        let end = offset + line.len();
        offset = end;
        let continues = line.starts_with([' ', '\t', '-', ']']);
        match &mut found {
            Some(_) if line.trim().is_empty() => {}
            Some(span) if continues => span.end = end,
            Some(_) => break,
            None if continues || line.starts_with('#') => {}
            None => found = line.split_once(':').filter(|(name, _)| fold(name) == fold(key)).map(|_| start..end),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::decisions::model::ladder::Warrant;

    #[test]
    fn an_edit_keeps_comments_and_unknown_keys() {
        let text = "---\n# reviewed\ntype: decision\nTitle: >\n  Use Redis\n  for queues\nowner: {team: data}\n\
                    Commitment: Leaning\ndepends_on:\n- dec_a\n\ntags: [a]\n---\n\nIt is *fast*.\n";
        let mut record = parse("model/decisions/a.md", text).unwrap().unwrap();
        record.commit(Warrant::COMMAND);
        record.add(Key::DependsOn, ["dec_b"]);
        assert_eq!(
            edit(text, &record).unwrap(),
            "---\n# reviewed\ntype: decision\nTitle: >\n  Use Redis\n  for queues\nowner: {team: data}\n\
             commitment: decided\ndependsOn: [dec_a, dec_b]\n\ntags: [a]\nevidence: command\n---\n\nIt is *fast*.\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_reads_back_as_written(
            texts in prop::collection::vec(r#"(\PC|[ :#,\[\]{}"'\\\n\t&*!|>%@`~-]|no|null|1\.10|---|<<<<<<<){1,12}"#, 4)
        ) {
            let mut record = Record::new(Kind::Decision, &texts[0]);
            prop_assume!(!record.statement().is_empty());
            record.set_reason(&texts[1]);
            record.add(Key::Topic, [&texts[2]]);
            record.add(Key::Forbids, &texts);
            record.id = "dec_0123456789".to_owned();
            record.path = path(&record);
            prop_assert!(record.path.is_ascii() && record.path.rsplit('/').next().unwrap().len() <= MAX_NAME_BYTES);
            prop_assert_eq!(parse(&record.path, &render(&record)), Ok(Some(record)));
        }
    }
}
