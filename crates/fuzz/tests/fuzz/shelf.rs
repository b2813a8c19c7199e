//! The JSON files: parsing, writing, merging, and the journal's replay.

use forge_app::LAYOUT;
use forge_base::json;
use forge_memory::shelf::{MEMORY, MERGE_RULES, PHASES, PLAN, SHAPE};
use forge_store::merge::{documents, sides_of_conflict};
use forge_store::{Document, Format, Moment, ROOT, id_of};
use jiff::Timestamp;

use crate::engine::{fuzz, fuzz_text};
use crate::mutate::Random;
use crate::{folder_with, read_with_brief, samples, store_in};

const FILES: [&str; 4] = [MEMORY, PHASES, PLAN, SHAPE];

fn seeds() -> Vec<Vec<u8>> {
    samples(include_str!("seeds/shelf.txt"))
}

fn format() -> Format {
    LAYOUT.format_of(MEMORY).unwrap()
}

fn parse(bytes: &[u8]) -> Option<Document> {
    Some(format().decode(MEMORY, bytes.to_vec()).ok()?.0)
}

fn render(document: &Document) -> String {
    format().render(document, false)
}

/// The same file after somebody's edit.
fn edited(input: &[u8], random: &mut Random) -> Vec<u8> {
    (0..50).map(|_| random.mutate(input, input)).find(|bytes| parse(bytes).is_some()).unwrap_or_else(|| input.to_vec())
}

/// The file that an input is meant for.
fn file_of(document: &Document) -> &'static str {
    let keys = ["notes", "phases", "stack", "surfaces"];
    FILES[keys.iter().position(|key| document.get(ROOT, key).is_some()).unwrap_or(0)]
}

#[track_caller]
fn assert_same(left: &Document, right: &Document) {
    let (left, right) = (render(left), render(right));
    assert!(json::same(&left, &right), "{left}\nis not\n{right}");
}

#[test]
fn a_file_is_written_back_with_all_that_it_held() {
    fuzz(1500, &seeds(), |input| {
        let Some(document) = parse(input).filter(|document| !document.is_empty()) else { return false };
        let written = render(&document);
        assert!(json::same(&written, &forge_base::text::decode_lossy(input)), "{written}");
        assert_eq!(render(&parse(format().render(&document, true).as_bytes()).unwrap()), written);
        true
    });
}

#[test]
fn a_merge_keeps_what_either_side_added() {
    fuzz(400, &seeds(), |input| {
        let (Some(base), mut random) = (parse(input), Random::of(input)) else { return false };
        let [ours, theirs] = [(); 2].map(|()| parse(&edited(input, &mut random)).unwrap());
        assert_same(&documents(&base, &ours, &ours, MERGE_RULES).document, &ours);
        assert_same(&documents(&base, &ours, &base, MERGE_RULES).document, &ours);

        let file = file_of(&base);
        let merged = render(&forge_memory::shelf::merge(file, &base, &ours, &theirs, Timestamp::UNIX_EPOCH).document);
        let sides = format!("ours: {}theirs: {}merged: {merged}", render(&ours), render(&theirs));
        let merged = parse(merged.as_bytes()).unwrap_or_else(|| panic!("the result cannot be read\n{sides}"));
        for side in [&ours, &theirs] {
            for list in side.list_names().filter(|list| *list != ROOT) {
                let added = side.list(list).filter(|(key, _)| *key == id_of(key) && base.get(list, key).is_none());
                added.for_each(|(key, _)| assert!(merged.get(list, key).is_some(), "{key} is lost\n{sides}"));
            }
        }
        true
    });
}

#[test]
fn text_without_conflict_markers_is_both_of_its_sides() {
    fuzz_text(500, &seeds(), |text| {
        let (_, ours, theirs) = sides_of_conflict(text);
        let is_plain = !["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marker| text.contains(marker));
        assert!(!is_plain || ours == text && theirs == text);
        is_plain
    });
}

#[test]
fn an_edit_by_hand_is_read_journaled_and_undone() {
    fuzz(40, &seeds(), |input| {
        let Some(first) = parse(input) else { return false };
        let (file, second) = (file_of(&first), edited(input, &mut Random::of(input)));
        let folder = folder_with(&[(&format!(".forge/{file}"), input)]);
        let store = store_in(folder.path());
        let memory = read_with_brief(&store);
        memory.shelf.whole_file(&memory.snapshot, file);
        forge_app::shape(&memory, &[], false);

        let newest = || store.log(None, 1).unwrap().first().map(|operation| operation.number);
        let before = newest();
        std::fs::write(store.project().file(file), &second).unwrap();
        if let Some(number) = newest().filter(|number| Some(*number) != before) {
            assert_same(store.read_at(Moment::Operation(number)).unwrap().document(file), &parse(&second).unwrap());
            store.undo(Some(number)).unwrap();
            assert_same(store.read().unwrap().document(file), &first);
        }
        true
    });
}
