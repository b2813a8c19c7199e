//! Manifests and source files, and what the guard reads: records' wording, shell commands and patches.

use forge_app::guard::Rules;
use forge_code::guard::{Change, Comparison, Place, Rule, ToolCall};
use forge_memory::decisions::{AddAs, Addition, Kind, add};
use serde_json::json;

use crate::engine::fuzz_text;
use crate::{folder_with, read_with_brief, samples, store_in};

/// Each sample's first line is its path.
fn files() -> Vec<(String, Vec<u8>)> {
    let named = |sample: Vec<u8>| {
        let (path, text) = str::from_utf8(&sample).unwrap().split_once('\n').unwrap();
        (path.to_owned(), text.into())
    };
    samples(include_str!("seeds/code.txt")).into_iter().map(named).collect()
}

#[test]
fn a_fact_has_a_plain_name_and_a_line_of_its_file() {
    for (path, sample) in files() {
        fuzz_text(40, &[sample], |text| {
            let text = forge_base::text::decode_lossy(text.as_bytes());
            let Ok(facts) = forge_syntax::read(&path, &text) else { return false };
            let named: Vec<(&String, u32)> = (facts.dependencies.iter().map(|it| (&it.name, it.line)))
                .chain(facts.imports.iter().map(|it| (&it.module, it.line)))
                .chain(facts.symbols.iter().map(|it| (&it.name, it.line)))
                .chain(facts.tables.iter().chain(&facts.variables).map(|it| (&it.name, it.line)))
                .collect();
            for (name, line) in &named {
                assert!(!name.is_empty() && !name.contains(char::is_control), "{name:?} in {path}");
                assert!((1..=text.lines().count()).contains(&(*line as usize)), "{name:?} at {path}:{line}");
            }
            !named.is_empty()
        });
    }
}

fn rules(root: &std::path::Path, statement: &str) -> Option<Vec<Rule>> {
    let store = store_in(root);
    add(&store, &Addition { text: statement, kind: Some(AddAs::Record(Kind::Rejection)), ..Addition::default() })
        .ok()?;
    Some(Rules::of(&read_with_brief(&store).model, store.project()).all)
}

#[test]
fn a_file_that_stays_as_it_is_breaks_no_rule_however_that_is_worded() {
    let statements =
        ["No Redis or `lodash` in src/api/, except for tests", "Kein MongoDB, außer in `tools/`", "不要用Redis"];
    fuzz_text(20, &statements.map(Vec::from), |statement| {
        let folder = folder_with(&[]);
        let Some(rules) = rules(folder.path(), statement) else { return false };
        let mut check = Comparison::new(&rules, folder.path());
        for (path, text) in files() {
            let text = String::from_utf8(text).ok();
            check.file(Change { path, before: text.clone(), after: text, ..Change::default() });
        }
        assert!(check.finish().findings.is_empty());
        !rules.is_empty()
    });
}

#[test]
fn a_tool_call_is_flagged_only_if_it_names_what_is_ruled_out() {
    let folder = folder_with(&[("package.json", b"{\n\"dependencies\": {\n\"a\": \"1\"\n}\n}\n")]);
    let rules = rules(folder.path(), "No Redis").unwrap();
    let store = store_in(folder.path());
    let place = Place { root: folder.path(), directory: folder.path(), home: None };
    let commands = [
        "cd web && FOO=1 npm i -D 'redis@^4' \"a b\" 2>&1 | tee log; echo $(pip install redis[x]==1) # größe",
        "cat <<'END' >a.txt\nnpm i b\nEND\ncargo add redis --features a,b \\\n && go get example.org/c@v1",
        "apply_patch\n*** Begin Patch\n*** Update File: package.json\n@@\n \"dependencies\": {\n+\"redis\": \"4\",\n \"a\": \"1\"\n\
         *** Add File: b.py\n+import redis\n*** End Patch\n",
    ];
    fuzz_text(400, &commands.map(Vec::from), |command| {
        let Some(call) = ToolCall::read("Bash", &json!({"command": command}), place) else { return false };
        let is_flagged = !call.check(&rules, store.project()).findings.is_empty();
        assert!(!is_flagged || command.to_lowercase().replace(['"', '\'', '\\', '\n'], "").contains("redis"));
        is_flagged
    });
}
