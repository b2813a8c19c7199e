//! The docs of installed dependencies.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{World, column};

fn npm(world: &World, root: &str, version: &str, readme: &str) {
    world.write(&format!("{root}/package.json"), json!({"version": version}).to_string());
    world.write(&format!("{root}/README.md"), readme);
}

fn search(world: &World, query: &str, package: &str) -> Value {
    world.json(&["recall", query, "--package", package])["results"].clone()
}

fn sources(world: &World, query: &str, package: &str) -> Vec<String> {
    column(&search(world, query, package), "source")
}

fn indexes(world: &World) -> usize {
    world.path("../.forge/cache/packages").read_dir().unwrap().count()
}

const README: &str =
    "# Tidekit\n\n## Retries\n\nSet `tries` to retry a reading.\n\n### Pauses\n\nThey double.\n\n## Units\n\nMetres.";

#[test]
fn a_hit_cites_its_version_and_is_read_whole_by_an_agent() {
    let world = World::project();
    world.write("package.json", r#"{"dependencies": {"tidekit": "2"}}"#);
    npm(&world, "node_modules/tidekit", "2.1.0", README);
    npm(&world, "node_modules/@types/tidekit", "2.0.4", "");
    world.write("node_modules/@types/tidekit/index.d.ts", "/** Retries once. */\nexport function again(): void;");
    let pointer = |conversation, prompt| world.prompt(conversation, prompt).to_string().contains("README.md#retries");
    assert!(world.start("a").contains("forge_recall with `package`") && !pointer("a", "make tidekit retry a reading"));

    let found = world.call("forge_recall", json!({"query": "retry", "package": "tidekit"}));
    let ids = ["tidekit@2.1.0:README.md#retries", "@types/tidekit@2.0.4:index.d.ts#again"];
    assert_eq!(column(&found["results"], "id")[..2], ids);
    assert_eq!(
        column(&found["results"], "source")[..2],
        ["tidekit@2.1.0/README.md", "@types/tidekit@2.0.4/index.d.ts:2"]
    );
    assert_eq!(found["results"][1]["text"], "## again\n\n```ts\nexport function again(): void;\n```\n\nRetries once.");
    assert_eq!(column(&search(&world, "retry with tidekit.again()", "tidekit"), "id")[0], ids[1]);
    let read = |id: &str| world.call("forge_recall", json!({"id": id}))["results"][0]["text"].clone();
    assert_eq!(
        read("tidekit@2.1.0:README.md#retries"),
        "## Retries\n\nSet `tries` to retry a reading.\n\n### Pauses\n\nThey double."
    );
    assert_eq!(read("tidekit@2.1.0:README.md"), README);
    assert!(pointer("b", "make Tidekit retry a reading") && !pointer("c", "retry a reading"));
    assert!(!pointer("d", "bump tidekit and tidy the release script"));
    world.write("package.json", "{}");
    assert!(!pointer("e", "make tidekit retry a reading"));
}

#[test]
fn a_version_is_indexed_once_for_all_projects_and_a_damaged_index_is_replaced() {
    let world = World::empty();
    for project in ["one", "two"].map(|name| world.at(name)) {
        npm(&project, "node_modules/tidekit", "2.1.0", README);
        assert_eq!(sources(&project, "metres", "tidekit"), ["tidekit@2.1.0/README.md"]);
        assert_eq!(indexes(&world), 1);
        let index = world.path("../.forge/cache/packages").read_dir().unwrap().next().unwrap().unwrap();
        std::fs::write(index.path(), "damaged").unwrap();
    }
}

#[cfg(unix)]
#[test]
fn pnpm_and_workspaces_are_followed_and_a_packages_links_are_not() {
    use std::os::unix::fs::symlink;
    let world = World::repository();
    let stored = "node_modules/.pnpm/tidekit@2.1.0/node_modules/tidekit";
    npm(&world, stored, "2.1.0", "# Tidekit\n\nMetres.\n\n--8<-- \"../../../../../secret.md\"");
    npm(&world, "packages/own", "0.1.0", "# Own\n\nA walrus.");
    world.write_all(&[
        ("secret.md", "A pelican."),
        ("apps/web/package.json", "{}"),
        ("apps/web/node_modules/.keep", ""),
    ]);
    symlink(world.path("secret.md"), world.path(&format!("{stored}/GUIDE.md"))).unwrap();
    symlink(world.path(stored), world.path("apps/web/node_modules/tidekit")).unwrap();
    symlink(world.path("packages/own"), world.path("node_modules/own")).unwrap();
    assert_eq!(sources(&world, "metres", "tidekit"), ["tidekit@2.1.0/README.md"]);
    assert!(sources(&world, "pelican", "tidekit").is_empty());
    assert_eq!(sources(&world.at("apps/web"), "walrus", "own").len(), 1);
    world.write("packages/own/README.md", "# Own\n\nNow an otter.");
    assert_eq!((sources(&world, "otter", "own").len(), indexes(&world)), (1, 2));
}

#[test]
fn python_cargo_and_go_give_the_version_that_is_locked() {
    let world = World::empty();
    let site = "env/lib/python3.12/site-packages";
    let crate_of =
        |version: &str| format!("[[package]]\nname = 'tide-kit'\nversion = '{version}'\nsource = 'registry+r'\n");
    let member = "[[package]]\nname = 'own'\nversion = '0.1.0'\ndependencies = ['tide-kit 1.0.0']\n";
    world.write_all(&[
        ("env/pyvenv.cfg", ""),
        (&format!("{site}/Py_Harbour-0.9.dist-info/METADATA"), "Name: Py.Harbour\nVersion: 0.9\n\n"),
        (&format!("{site}/Py_Harbour-0.9.dist-info/RECORD"), "harbour/__init__.py,,\n../../../../secret.py,,\n"),
        (&format!("{site}/harbour/__init__.py"), "raise SystemExit\ndef book():\n    'Books a berth.'\n"),
        ("secret.py", "'A secret berth.'"),
        ("Cargo.lock", &[member, &crate_of("1.0.0"), &crate_of("2.0.0")].concat()),
        ("../.cargo/registry/src/r/tide-kit-1.0.0/Cargo.toml", "[package]\nname = 'tide-kit'\nversion = '1.0.0'"),
        ("../.cargo/registry/src/r/tide-kit-1.0.0/src/lib.rs", "/// Books a berth.\npub fn book() {}"),
        (
            "go.mod",
            "module own\n\nrequire (\n\texample.org/Sea/port/v2 v2.3.0\n\texample.org/lost v1.0.0 // indirect\n)\n",
        ),
        (
            "../go/pkg/mod/example.org/!sea/port/v2@v2.3.0/port.go",
            "package port\n\n// Book books a berth.\nfunc Book() {}",
        ),
    ]);
    for (names, source) in [
        (["py-harbour", "harbour"], "Py.Harbour@0.9/harbour/__init__.py:2"),
        (["tide_kit", "tide-kit@1"], "tide-kit@1.0.0/src/lib.rs:2"),
        (["port", "example.org/Sea/port/v2/quay"], "example.org/Sea/port/v2@v2.3.0/port.go:4"),
    ] {
        for name in names {
            let found = search(&world, "berth", name);
            assert_eq!(column(&found, "source"), [source]);
            assert!(world.ok(&["recall", "--id", &column(&found, "id")[0]]).contains("a berth"));
        }
    }
    npm(&world, "node_modules/bare", "1.0.0", "");
    let errors =
        ["lost", "bare", "../..", "tide-kit@2"].map(|name| world.show(&["recall", "berth", "--package", name]));
    assert_snapshot!(errors.join("\n"), @r"
    exit 1
    -- stderr
    error: `example.org/lost@v1.0.0` is locked, but not downloaded
    hint: run `go mod download`

    exit 1
    -- stderr
    error: `bare@1.0.0` ships no README, docs, type declarations or doc comments
    hint: `forge docs add NAME URL` copies its website

    exit 1
    -- stderr
    error: `../..` is not installed in this project
    hint: check the name, and install the dependencies; Forge looks in node_modules, Python environments, Cargo.lock and go.mod

    exit 1
    -- stderr
    error: `tide-kit@1.0.0` is installed, not `tide-kit@2`
    hint: leave the version out
    ");
}

#[test]
fn a_file_past_the_limit_is_named() {
    let world = World::empty();
    npm(&world, "node_modules/huge", "1.0.0", README);
    std::fs::File::create(world.path("node_modules/huge/all.d.ts")).unwrap().set_len(17 << 20).unwrap();
    let shown = world.show(&["recall", "metres", "--package", "huge"]);
    assert!(
        shown.contains("Metres.") && shown.contains("leaves out 1 file, such as `all.d.ts`: it is larger"),
        "{shown}"
    );
}
