//! Markdown, MDX, HTML and wikilinks, on their way into a bundle and out through the docs tools.

use std::cell::RefCell;
use std::path::Path;

use forge_docs::library::{DEFAULT_RESULT_CHARS, Library, Read, Source};
use forge_docs::okf::{Import, Output, Search, Timestamps};
use jiff::Timestamp;
use serde_json::Value;

use crate::engine::{fuzz, fuzz_text};
use crate::{folder_with, samples};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;
/// What the samples link to.
const OTHER: &[u8] = b"---\naliases: [Tide Note]\n---\n# Other\n\n## Retry limits\n\nThree tries. ^block\n";

fn seeds() -> Vec<Vec<u8>> {
    samples(include_str!("seeds/pages.txt"))
}

fn workspace(folder: &Path) -> Library {
    Library::new(vec![Source::local(folder.to_owned())], None).unwrap()
}

fn within_budget(result: Value) -> Value {
    assert!(format!("{result:#}").chars().count() <= DEFAULT_RESULT_CHARS);
    result
}

#[test]
fn any_page_is_imported_into_a_valid_bundle() {
    for (name, seed) in ["in/page.md", "in/page.mdx", "in/page.html"].into_iter().zip(seeds()) {
        fuzz(20, &[seed], |input| {
            let folder = folder_with(&[(name, input), ("in/other.md", OTHER)]);
            let root = folder.path().canonicalize().unwrap();
            let import = Import { input: "in".into(), timestamps: Timestamps::Fixed, ..Import::default() };
            let output = Output {
                folder: "out".into(),
                working_directory: root.clone(),
                force: false,
                allow_unsafe: false,
                protected: Vec::new(),
            };
            let imported = import.run(&output, &|_| {}).unwrap();
            assert!(imported.concept_count == 2 || !imported.warnings.is_empty(), "a page was dropped in silence");
            let summary = forge_docs::okf::validate(&root.join("out"));
            assert!(summary.is_valid(), "{:?}", summary.issues);
            imported.concept_count == 2
        });
    }
}

#[test]
fn reading_a_page_in_parts_gives_all_of_it() {
    for (name, seed) in ["page.md", "page.mdx"].into_iter().zip(seeds()) {
        fuzz(8, &[seed], |input| {
            let folder = folder_with(&[(name, input), ("other.md", OTHER)]);
            let mut workspace = workspace(folder.path());
            within_budget(workspace.bundle_summary(None).unwrap());
            let Ok(whole) = workspace.read_whole(name) else { return false };
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let read = Read { id: name, offset, max_chars: Some(400), ..Read::default() };
                let part = within_budget(workspace.read_concept(&read, NOW).unwrap());
                joined += part["markdown_body"].as_str().unwrap();
                next = part["next_offset"].as_u64().map(|offset| offset as usize);
            }
            assert_eq!(joined, whole.text);
            let search = Search { query: &whole.text, limit: 5, ..Search::default() };
            for hit in workspace.search(&search).unwrap().hits {
                let read = Read { id: &hit.card.id, section: hit.section.as_deref(), ..Read::default() };
                workspace.read_concept(&read, NOW).expect("the section of a hit can be read");
            }
            true
        });
    }
}

#[test]
fn nothing_in_a_query_is_syntax() {
    let folder = folder_with(&[("page.md", &seeds()[0]), ("other.md", OTHER)]);
    let workspace = RefCell::new(workspace(folder.path()));
    let queries = ["How are retries limitted?", "max_retry_count \"tide\" NOT C++", "电源 größe src/a-b.rs"];
    fuzz_text(60, &queries.map(Vec::from), |query| {
        let search = Search { query, limit: 5, ..Search::default() };
        within_budget(workspace.borrow_mut().search_concepts(&search, NOW).unwrap());
        workspace.borrow_mut().search(&search).unwrap().total > 0
    });
}
