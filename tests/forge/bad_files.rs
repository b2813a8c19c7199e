//! Files as editors, other systems and accidents leave them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, Server, World, column};

const MEMORY: &str = ".forge/memory.json";

fn one_note() -> String {
    let note = json!({"id": "n", "kind": "fact", "text": "Größe 潮", "createdAt": "2026-03-01T10:00:00.000Z"});
    format!("{:#}\n", json!({"version": 1, "notes": [note]}))
}

fn warnings(world: &World) -> String {
    let load = world.call("forge_load", json!({}));
    world.mask(
        &load["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"),
    )
}

#[test]
fn ordinary_variants_read_as_a_clean_file_does() {
    let clean = one_note();
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let world = World::empty();
    world.write(MEMORY, &clean);
    let expected = world.call("forge_load", json!({}))["workingView"].take();
    for variant in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        utf16(&clean.replace('\n', "\r\n")),
        clean.replace("10:00:00.000Z", "12:00:00+02:00").into_bytes(),
        clean.replace("\"fact\"", "\"Fact\", \"keywords\": null, \"mine\": true").into_bytes(),
        clean.replace("\"version\": 1", "\"version\": 1.0, \"issues\": null, \"session\": null").into_bytes(),
    ] {
        let world = World::empty();
        world.write(MEMORY, &variant);
        let load = world.call("forge_load", json!({}));
        assert_eq!(
            (&load["workingView"], load.get("warnings")),
            (&expected, None),
            "{}",
            String::from_utf8_lossy(&variant)
        );
        world.note("More");
        assert_eq!(world.notes(), ["Größe 潮", "More"]);
    }
}

#[test]
fn an_empty_file_is_an_empty_shelf() {
    for content in ["", "\n", "null", "{}"] {
        let world = World::empty();
        world.write(MEMORY, content);
        world.note("First");
        assert_eq!(world.notes(), ["First"]);
    }
}

#[test]
fn a_write_keeps_line_endings_and_whatever_forge_does_not_know() {
    let world = World::empty();
    let odd = r#""big": 123456789012345678901234567890, "exact": 1.10, "half": "\ud83d""#;
    world.write(
        MEMORY,
        one_note()
            .replace("\"fact\"", &format!("\"fact\", {odd}"))
            .replace("\"version\": 1", odd)
            .replace('\n', "\r\n"),
    );
    world.update(json!({"action": "update_note", "id": "n", "text": "Edited"}));
    let text = world.read(MEMORY);
    assert!(odd.split(", ").all(|field| text.matches(field).count() == 2), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(world.notes(), ["Edited"]);
}

#[test]
fn a_bad_record_hides_no_other_survives_a_write_and_can_be_mended() {
    let world = World::empty();
    let note = |id: &str, kind: &str| json!({"id": id, "kind": kind, "text": id, "confidence": if id == "odd" { "very" } else { "low" }});
    world.write(MEMORY, json!({"notes": [note("bad", "limerick"), 7, note("good", "fact"), note("good", "concern"), note("odd", "fact")]}).to_string());
    assert_snapshot!(warnings(&world), @"
    in `.forge/memory.json`, `notes[0]` (id `bad`) is skipped: `kind` must be one of fact, milestone, concern, ambiguity, interpretation, superseded_read, reference, snippet, revision_focus, preference, dislike, work_style; it stays in the file until you mend it
    in `.forge/memory.json`, `notes[1]` is skipped: it is not a JSON object; it stays in the file until you mend it
    in `.forge/memory.json`, `notes[3]` repeats the id `good`; it stays in the file until you mend it
    and 1 more, which `forge doctor` lists
    ");
    world.note("new");
    assert_eq!(world.notes(), ["good", "good", "odd", "new"]);
    assert_eq!(world.read_json(MEMORY)["notes"].as_array().unwrap().len(), 6);
    world.update(json!({"action": "update_record", "id": "bad", "kind": "fact"}));
    assert_eq!(world.notes()[0], "bad");
}

#[test]
fn an_unreadable_file_is_named_served_from_the_journal_and_never_overwritten() {
    let world = World::project();
    world.note("Last good");
    let mut said = Vec::new();
    for content in [
        b"{\n  \"notes\": [\n    {\"id\": 1,}\n".to_vec(),
        b"{\n<<<<<<< ours\n=======\n>>>>>>> theirs\n}".to_vec(),
        b"{\"notes\": [],\n \"notes\": []}".to_vec(),
        b"{\"version\": 2}".to_vec(),
        b"[]".to_vec(),
        format!("{{\n\"deep\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)).into_bytes(),
    ] {
        world.write(MEMORY, &content);
        assert_eq!(world.notes(), ["Last good"]);
        assert!(warnings(&world).contains("last good state"));
        said.push(
            world.serve().refusal("forge_checkpoint", json!({"summary": {"summary": "x"}, "shape": {"summary": "x"}})),
        );
        world.update(json!({"action": "add_stack_item", "value": "Other files still work"}));
        assert_eq!(std::fs::read(world.path(MEMORY)).unwrap(), content);
    }
    assert_eq!(world.read_json(".forge/shape.json")["summary"], "");
    assert_snapshot!(said.join("\n"), @"
    cannot read `.forge/memory.json`: line 3: key must be a string; mend the file; Forge will not write to it until then
    cannot read `.forge/memory.json`: line 2: it holds Git conflict markers; run `forge merge`, or resolve the conflict by hand
    cannot read `.forge/memory.json`: line 2: the key `notes` appears twice; mend the file; Forge will not write to it until then
    cannot read `.forge/memory.json`: it has version 2, and this Forge knows version 1; upgrade Forge; this one will not write to the file
    cannot read `.forge/memory.json`: line 1: invalid type: sequence, expected a JSON object; mend the file; Forge will not write to it until then
    cannot read `.forge/memory.json`: line 2: a value is nested deeper than 64 levels; mend the file; Forge will not write to it until then
    ");
}

#[test]
fn a_file_in_a_legacy_encoding_is_named_and_not_rewritten() {
    let world = World::empty();
    world.write(MEMORY, b"{\"notes\": [\n{\"id\": \"n\", \"kind\": \"fact\", \"text\": \"caf\xe9\"}]}");
    assert!(warnings(&world).contains("`.forge/memory.json`: line 2: the text is not UTF-8"));
    assert!(
        world
            .serve()
            .refusal("forge_checkpoint", json!({"closeSession": true}))
            .contains("line 2: the text is not UTF-8")
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let world = World::project();
    std::fs::File::create(world.path(MEMORY)).unwrap().set_len(65 << 20).unwrap();
    assert!(warnings(&world).contains("larger than the limit of 64 MiB"));
    assert!(world.serve().refusal("forge_init", json!({"force": true})).contains("64 MiB"));
}

#[test]
fn a_bad_global_file_or_configuration_is_only_a_warning() {
    let world = World::project();
    world.write("../.forge/global.json", "{\n\"constraints\": [");
    world.write(".forge/config.toml", "version = 1\nname = \n");
    assert_snapshot!(warnings(&world), @"
    cannot read `.forge/config.toml`: line 2: string values must be quoted, expected literal string; `name` at the top cannot be read, so the folder's name is used; the other settings hold, but Forge will not write to the file
    cannot read `~/.forge/global.json`: line 2: EOF while parsing a list; its constraints are left out until you mend it
    ");
}

#[test]
fn a_damaged_journal_or_cache_stops_nothing() {
    let world = World::project();
    world.note("Before");
    world.write(".forge/local/journal.db", "not a database".repeat(999));
    world.write(".forge/local/cache.db", "not a database".repeat(999));
    world.note("Heron");
    assert_eq!(column(&world.json(&["recall", "heron"])["results"], "text"), ["Heron"]);
    assert_snapshot!(world.show(&["log"]), @"
    exit 1
    -- stderr
    error: cannot use the journal `~/project/.forge/local/journal.db`: file is not a database
    hint: the files are unharmed; move the journal away to start a new history
    ");
    assert!(warnings(&world).contains("move the journal away"));
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_mode_and_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let world = World::empty();
    world.write("shared.json", one_note());
    world.write(".forge/.memory.json.left-by-a-crash.tmp", "");
    std::fs::set_permissions(world.path("shared.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink(world.path("shared.json"), world.path(MEMORY)).unwrap();
    world.note("Through the link");

    assert!(world.path(MEMORY).is_symlink() && world.read("shared.json").contains("Through the link"));
    assert_eq!(world.path(MEMORY).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(!world.path(".forge/.memory.json.left-by-a-crash.tmp").exists());

    world.write("shared.json", "some other file");
    world.serve().refusal("forge_init", json!({"force": true}));
    assert_eq!(world.read("shared.json"), "some other file");
}

/// A cap on file size fails writes as a full disk does, and needs no privileges.
#[cfg(unix)]
#[test]
fn a_full_disk_fails_the_call_and_leaves_the_old_state_whole() {
    let words = |count: usize| "word ".repeat(count);
    // The first cap stops the second file; the second lets both files through and stops the journal.
    for (blocks, text) in [(100, words(30_000)), (300, words(25_000))] {
        let world = World::project();
        world.call(
            "forge_checkpoint",
            json!({"summary": {"summary": "Old"}, "shape": {"summary": words(25_000) + "old"}}),
        );
        let before = world.call("forge_load", json!({"mode": "full"}));

        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" serve");
        let mut server = Server::start(world.command("sh").args(["-c", &script, FORGE])).initialised();
        let said =
            server.refusal("forge_checkpoint", json!({"summary": {"summary": "New"}, "shape": {"summary": text}}));
        assert!(
            said.contains("nothing was changed") && said.contains(if blocks == 100 { "shape.json" } else { "journal" }),
            "{said}"
        );

        assert_eq!(world.call("forge_load", json!({"mode": "full"})), before);
        assert_eq!(world.files_holding("\"New\"").len(), 0);
        world.note("Still writable");
    }
}
