//! The checks that look at files, before a tool and in `forge check`.

use serde_json::json;

use super::{flagged, tool, verdict, write_rule};
use crate::world::World;

/// A file's path, and its text before and after. An empty text is no file.
type Case = (&'static str, &'static str, &'static str);

#[track_caller]
fn assert_files(check: &str, breaks: &[Case], keeps: &[Case]) {
    let world = World::repository();
    write_rule(&world, "only", check);
    let cases = || breaks.iter().chain(keeps);
    cases().filter(|case| !case.1.is_empty()).for_each(|(path, before, _)| world.write(path, before));
    world.commit();
    let mut wanted: Vec<&str> = breaks.iter().map(|case| case.0).collect();
    let is_refused = |case: &&Case| {
        verdict(&tool(&world, "Write", json!({"file_path": world.path(case.0), "content": case.2}))) == "deny"
    };
    assert_eq!(cases().filter(is_refused).map(|case| case.0).collect::<Vec<_>>(), wanted, "{check}, before a tool");
    cases().for_each(|(path, _, after)| world.write(path, after));
    wanted.sort_unstable();
    assert_eq!(flagged(&world, &[]), wanted, "{check}");
}

#[test]
fn code_is_matched_by_its_syntax_and_only_where_it_is_new() {
    assert_files(
        "{code: $X.unwrap(), in: '*.rs', except: tests}",
        &[
            ("src/a.rs", "", "fn a() {\n    b()\n        .unwrap();\n}\n"),
            ("src/b.rs", "fn a() { b.unwrap(); }\n", "fn a() { b.unwrap(); }\nfn c() { d.unwrap(); }\n"),
        ],
        &[
            ("src/c.rs", "", "// a.unwrap()\nfn a() { b.unwrap_or(\"c.unwrap()\"); }\n"),
            ("src/d.rs", "fn a() { b.unwrap(); }\n", "fn z() {}\nfn a() {\n    b.unwrap();\n}\n"),
            ("crates/x/tests/e.rs", "", "fn a() { b.unwrap(); }\n"),
            ("f.py", "", "a.unwrap()\n"),
        ],
    );
    assert_files(
        "{code: ['console.log($$$A)', '$X as any', 'fmt.Println($$$A)']}",
        &[
            ("a.tsx", "", "const a = <b onClick={() => console.log()} />;\n"),
            ("b.ts", "", "f(a as any);\n"),
            ("c.go", "", "package c\nfunc a() { fmt.Println(1, 2) }\n"),
        ],
        &[("d.js", "", "console.error('console.log(1)');\n"), ("e.md", "", "console.log(1)\n")],
    );
}

#[test]
fn code_is_found_in_a_macros_arguments_and_with_either_quotes() {
    assert_files(
        r#"{code: [$X.unwrap(), 'get("a")']}"#,
        &[
            ("a.rs", "", "fn a() { assert_eq!(1, b.unwrap()); }\n"),
            ("b.rs", "", "fn a() { vec![1, b.unwrap(), 2]; }\n"),
            ("c.py", "", "get('a')\n"),
        ],
        &[("d.rs", "", "fn a() { println!(\"b.unwrap()\"); get!(\"a\"); }\n")],
    );
}

#[test]
fn an_import_is_matched_by_its_specifier_or_by_where_it_leads() {
    assert_files(
        "{import: [lodash, 'src/db/*'], in: src/ui}",
        &[
            ("src/ui/a.ts", "", "import _ from 'lodash';\n"),
            ("src/ui/deep/b.ts", "", "export * from '../../db/sql/pool';\n"),
            ("src/ui/c.js", "", "const _ = require('lodash');\n"),
        ],
        &[
            ("src/ui/d.ts", "", "import a from 'lodash/map';\nimport b from './db/x';\n"),
            ("src/api/e.ts", "", "import p from '../db/pool';\n"),
        ],
    );
}

#[test]
fn text_is_whole_words_or_an_expression_and_counts_in_comments() {
    assert_files(
        r"{text: [TODO, '/#\s*type:\s*ignore/']}",
        &[("a.py", "", "a = 1  # type: ignore\n"), ("b.md", "x\n", "x\r\nTODO: more\r\n")],
        &[("c.py", "", "TODOS = 1\n"), ("d.py", "a = 1  # TODO\n", "b = 2\na = 1  # TODO\n")],
    );
}

#[test]
fn a_file_is_created_or_changed_by_what_was_there() {
    assert_files(
        "{create: '*.js', except: scripts}",
        &[("src/a.js", "", "1\n")],
        &[("src/b.js", "1\n", "2\n"), ("scripts/c.js", "", "1\n")],
    );
    assert_files(
        "{change: 'db/**/*.sql'}",
        &[("db/m/1.sql", "1\n", "2\n")],
        &[("db/m/2.sql", "", "1\n"), ("old/db/1.sql", "1\n", "2\n")],
    );
}

#[test]
fn a_dependency_is_found_in_every_manifest() {
    assert_files(
        "{dependency: ['*redis*']}",
        &[
            ("Gemfile", "", "group :test do\n  gem 'redis', '~> 5'\nend\n"),
            ("composer.json", "", r#"{"require-dev": {"predis/predis": "^2"}}"#),
            (
                "a.csproj",
                "",
                r#"<Project><ItemGroup><PackageReference Version="2" Include="StackExchange.Redis"/></ItemGroup></Project>"#,
            ),
            ("mix.exs", "", "defp deps do\n  [{:eredis, \"~> 1.0\"}]\nend\n"),
            ("pubspec.yaml", "", "name: a\ndependencies:\n  redis: ^4.0.0\n"),
            (
                "Package.swift",
                "",
                "let p = Package(dependencies: [.package(url: \"https://example.org/a/RediStack.git\", from: \"1.0.0\")])\n",
            ),
        ],
        &[
            ("old/Gemfile", "", "# gem 'redis'\n"),
            ("old/a.csproj", "", r#"<Project><!-- <PackageReference Include="StackExchange.Redis"/> --></Project>"#),
            (
                "old/pubspec.yaml",
                "name: redis\ndependencies:\n  redis: ^3.0.0\n",
                "name: redis\ndependencies:\n  redis: ^4.0.0\n",
            ),
        ],
    );
}

#[test]
fn a_generated_file_is_read_where_a_rule_names_it() {
    let made = "// @generated\n// TODO\n";
    assert_files("{text: TODO, in: gen}", &[("gen/a.ts", "", made)], &[]);
    assert_files("{text: TODO}", &[], &[("gen/a.ts", "", made)]);
}

#[test]
fn a_generator_may_write_what_an_agent_may_not() {
    let world = World::repository();
    write_rule(&world, "only", "{edit: '*.pb.go'}");
    let patch = "*** Begin Patch\n*** Add File: api/a.pb.go\n+package a\n*** End Patch\n";
    assert_eq!(verdict(&tool(&world, "apply_patch", json!({"command": patch}))), "deny");
    world.write("api/a.pb.go", "package a\n");
    assert!(flagged(&world, &[]).is_empty());
}

#[test]
fn a_change_may_need_another() {
    let world = World::repository();
    write_rule(&world, "only", "{change: schema.prisma, needs: migrations}");
    world.write("db/schema.prisma", "1\n");
    world.commit();
    assert_eq!(verdict(&tool(&world, "Write", json!({"file_path": "db/schema.prisma", "content": "2\n"}))), "allow");
    world.write("db/schema.prisma", "2\n");
    assert_eq!(flagged(&world, &[]), ["db/schema.prisma"]);
    world.write("db/migrations/2.sql", "2\n");
    assert!(flagged(&world, &[]).is_empty());
}
