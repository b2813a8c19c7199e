//! The Markdown files of records and of the specification, and the project's configuration.

use forge_app::LAYOUT;
use forge_memory::decisions::{AddAs, Addition, Kind, SPEC_PATH, Spec, State, add, draft_spec, retire};
use forge_store::Config;

use crate::engine::{fuzz, fuzz_text};
use crate::{folder_with, read_with_brief, samples, store_in};

const PATH: &str = "model/decisions/a.md";

fn seeds() -> Vec<Vec<u8>> {
    samples(include_str!("seeds/records.txt"))
}

#[test]
fn a_record_file_reads_the_same_with_any_line_endings() {
    let format = LAYOUT.format_of(PATH).unwrap();
    fuzz(600, &seeds(), |input| {
        let Ok((document, _)) = format.decode(PATH, input.to_vec()) else { return false };
        let (again, _) = format.decode(PATH, format.render(&document, true).into_bytes()).unwrap();
        assert!(document.list("").eq(again.list("")));
        true
    });
}

#[test]
fn retiring_a_record_changes_nothing_else_in_it() {
    fuzz(40, &seeds(), |input| {
        let folder = folder_with(&[(&format!(".forge/{PATH}"), input)]);
        let store = store_in(folder.path());
        let Some(old) = read_with_brief(&store).model.all().next().cloned() else { return false };
        if retire(&store, &old.id, None).is_err() {
            assert_eq!(std::fs::read(store.project().file(PATH)).unwrap(), input);
            return false;
        }
        let new = read_with_brief(&store).model.get(&old.id).cloned().expect("the record can still be read");
        assert_eq!(
            (new.statement(), new.reason(), new.commitment()),
            (old.statement(), old.reason(), old.commitment())
        );
        assert_ne!(new.stored_state(), State::Active);
        true
    });
}

#[test]
fn whatever_is_added_can_be_read_back_and_drafted() {
    fuzz_text(20, &crate::text::seeds(), |text| {
        let folder = folder_with(&[]);
        let store = store_in(folder.path());
        let kind = Some(AddAs::Record(Kind::Decision));
        if add(&store, &Addition { text, kind, reason: Some(text), ..Addition::default() }).is_err() {
            return false;
        }
        draft_spec(&store, "Tides", &[], &[]).unwrap();
        let memory = read_with_brief(&store);
        assert_eq!((memory.model.all().count(), &memory.warnings[..]), (1, &[][..]));
        assert!(Spec::due(Spec::read(&memory.snapshot).as_ref(), &memory.model, &[]).unwrap().is_empty());
        true
    });
}

#[test]
fn a_second_draft_of_an_edited_specification_changes_nothing() {
    let (record, seeds) = (seeds().remove(0), samples(include_str!("seeds/specification.txt")));
    fuzz(20, &seeds, |input| {
        let folder = folder_with(&[(&format!(".forge/{PATH}"), &record), (&format!(".forge/{SPEC_PATH}"), input)]);
        let store = store_in(folder.path());
        read_with_brief(&store);
        let draft = || draft_spec(&store, "Tides", &[], &[]).map(|_| store.read().unwrap().text(SPEC_PATH));
        draft().map(|first| assert_eq!(draft().unwrap(), first)).is_ok()
    });
}

#[test]
fn a_change_to_the_configuration_keeps_its_other_settings() {
    let seed = "version = 1\nname = \"Tides\" # ours\ncross_project = false\n\n[budget]\nbrief = 4000\n\n\
                [docs]\nattached = [\"./docs\"]\n";
    fuzz(60, &[seed.into()], |input| {
        let folder = folder_with(&[(".forge/config.toml", input)]);
        let store = store_in(folder.path());
        let old = Config::read(store.project());
        if Config::set_name(store.project(), "Other").is_err() {
            assert!(!old.problems.is_empty());
            return false;
        }
        let is_attached = Config::set_attached(&store, "./more", true).is_ok();
        let new = Config::read(store.project());
        assert_eq!((new.brief_budget, new.is_private), (old.brief_budget, old.is_private));
        assert!(new.docs.starts_with(&old.docs) && new.docs.len() == old.docs.len() + usize::from(is_attached));
        true
    });
}
