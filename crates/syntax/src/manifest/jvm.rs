//! Maven's `pom.xml` and Gradle's build scripts.

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::lines::{Lines, numbered, quoted, without_comments};
use crate::{Ecosystem, Facts, Unparsable};

pub(super) fn pom(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    let mut reader = Reader::from_str(text);
    let lines = Lines::of(text);
    let mut open: Vec<String> = Vec::new();
    let mut group = String::new();
    let mut name = String::new();
    let mut line = 1;
    let is_dependency = |element: &str| matches!(element, "dependency" | "parent");
    loop {
        match reader.read_event().map_err(|_| Unparsable("it is not valid XML"))? {
            Event::Start(element) => open.push(element.local_name().as_ref().to_owned()),
            Event::Text(value) => match open.as_slice() {
                [.., owner, field] if is_dependency(owner) && field == "groupId" => group = value.trim().to_owned(),
                [.., owner, field] if is_dependency(owner) && field == "artifactId" => {
                    (name, line) = (value.trim().to_owned(), lines.at(reader.buffer_position() as usize));
                }
                _ => {}
            },
            Event::End(_) => {
                let closed = open.pop();
                if closed.is_some_and(|element| is_dependency(&element)) && !name.is_empty() {
                    let name = format!("{}:{}", std::mem::take(&mut group), std::mem::take(&mut name));
                    facts.depend(Ecosystem::Maven, &name, Vec::new(), line);
                }
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

pub(super) fn gradle(text: &str, facts: &mut Facts) {
    const ENDINGS: &[&str] =
        &["implementation", "api", "only", "compile", "runtime", "processor", "classpath", "kapt", "ksp"];
    let mut goes_on = false;
    for (number, line) in numbered(&without_comments(text)) {
        let code = line.split(['"', '\'']).next().unwrap_or_default().to_ascii_lowercase();
        let mut words = code.split(|c: char| !c.is_alphanumeric());
        let declares = goes_on || words.any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)));
        goes_on = declares && line.trim_end().ends_with(['(', ',']);
        if !declares || code.contains("exclude") {
            continue;
        }
        match quoted(line).collect::<Vec<_>>().as_slice() {
            [group, name, ..] if code.contains("group") => {
                facts.depend(Ecosystem::Maven, &format!("{group}:{name}"), Vec::new(), number);
            }
            texts => {
                let names = texts.iter().filter_map(|text| artifact(text));
                names.for_each(|name| facts.depend(Ecosystem::Maven, name, Vec::new(), number));
            }
        }
    }
}

/// `group:name` of `group:name:version`.
pub(super) fn artifact(coordinates: &str) -> Option<&str> {
    let mut parts = coordinates.split(':');
    let (group, name) = (parts.next()?, parts.next()?);
    let is_part = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_part(group) && is_part(name)).then(|| &coordinates[..group.len() + 1 + name.len()])
}
