//! Names from files reach a terminal as text.

use serde_json::json;

use crate::world::World;

/// A title, a colour, Forge's own bold, an 8-bit control, a carriage return, a reversal, and a forged line.
const NAME: &str = "a\u{1b}]0;T\u{7}\u{1b}[8m\u{1b}[1mBOLD\u{9b}2J\r\u{202e}\u{7f}\nFORGED";

#[test]
fn no_command_passes_on_a_control_character() {
    // Output is then styled as for a terminal, and nothing is stripped on the way.
    let world = World::repository().with([("CLICOLOR_FORCE", "1")]);
    let quoted = json!(NAME).to_string().replace('\u{7f}', "\\u007f").replace('\u{9b}', "\\u009b");
    world.ok(&["add", "No Firebase"]);
    world.write(&format!("docs/{NAME}.md"), "# Redis\n\nAll about [Redis](gone.md).\n");
    world.write(&format!("src/{NAME}.js"), "import firebase from 'firebase';\nexport function redis() {}\n");
    world.write(
        &format!(".forge/model/decisions/{NAME}.md"),
        "---\ntype: Decision\ntitle: Use Redis\ncommitment: leaning\n---\n",
    );
    world.write(&format!(".forge/model/decisions/bad{NAME}.md"), "# Redis\n");
    let record = format!(
        "---\ntype: Decision\nid: {quoted}\ntitle: {quoted}\ncommitment: decided\nrelatedFiles: [{quoted}]\n---\n"
    );
    world.write(".forge/model/decisions/titled.md", record);
    world.write(
        &format!(".forge/model/tensions/t{NAME}.md"),
        format!("---\ntype: Tension\ntitle: {quoted}\nbetween: [{quoted}, other]\n---\n"),
    );
    world.write(".forge/model/decisions/other.md", "---\ntype: Decision\ntitle: Use Vue\ncommitment: decided\n---\n");
    world.write(
        ".forge/config.toml",
        format!("name = {quoted}\n{quoted} = 1\n[docs]\nattached = ['./docs', {quoted}]\n"),
    );
    world.git(&["checkout", "-qb", "b\u{9b}2J\u{202e}"]);
    world.at(&format!("../{NAME}")).ok(&["init"]);

    let mut faults = Vec::new();
    for command in [
        "recall redis",
        "recall --id a",
        "brief",
        "model",
        "review",
        "tensions",
        "log",
        "log 3",
        "events",
        "why a",
        "why other",
        "check",
        "check --rules",
        "doctor",
        "workspace",
        "memory redis",
        "trust",
        "artifacts",
        "actions",
        "code redis",
        "init",
        "docs sources",
        "docs search redis",
        "docs validate docs",
        "docs inspect docs",
        "docs import docs --out out",
        "docs doctor",
        "hub join",
        "hub list",
        "setup --client codex",
        "approve Redis",
        "retire Redis",
        "undo",
        NAME,
    ] {
        for flags in [&[][..], &["--json"]] {
            let output = world.forge(&[flags, &command.split(' ').collect::<Vec<_>>()].concat());
            let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            let plain = ["0", "1", "2", "1;31", "1;32", "1;33", "1;36"]
                .iter()
                .fold(all.replace("\u{1b}[1mBOLD", "\u{1b}"), |text, code| {
                    text.replace(&format!("\u{1b}[{code}m"), "")
                });
            let is_unseen = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
            if plain.contains(is_unseen) || plain.contains("\nFORGED") || plain.contains("Usage:") && command != NAME {
                faults.push(format!("{command:?} {flags:?}: {plain:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(world.ok(&["recall", "redis"]).starts_with("\u{1b}[1m"), "its own styles remain");
    assert!(world.json(&["recall", "redis"]).to_string().contains('\u{9b}'), "JSON loses nothing");
}
