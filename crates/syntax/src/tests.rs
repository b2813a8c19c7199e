use super::*;

/// Each fact as `line kind name`.
fn listed(path: &str, text: &str) -> Vec<String> {
    let facts = read(path, text).unwrap();
    let dependencies = facts.dependencies.iter().map(|it| (it.line, format!("needs {}", it.name)));
    let imports = facts
        .imports
        .iter()
        .map(|it| (it.line, format!("{} {}", ["imports", "local"][usize::from(it.is_local)], it.module)));
    let symbols = facts.symbols.iter().map(|it| {
        (
            it.line,
            format!(
                "{:?} {}{}",
                it.kind,
                it.owner.as_ref().map_or(String::new(), |owner| format!("{owner}.")),
                it.name
            ),
        )
    });
    let tables = facts.tables.iter().map(|it| (it.line, format!("queries {}", it.name)));
    let variables = facts.variables.iter().map(|it| (it.line, format!("${}", it.name)));
    let mut all: Vec<_> = dependencies.chain(imports).chain(symbols).chain(tables).chain(variables).collect();
    all.sort_by_key(|(line, _)| *line);
    all.into_iter().map(|(line, fact)| format!("{line} {fact}")).collect()
}

#[track_caller]
fn check(path: &str, text: &str, expected: &str) {
    assert_eq!(listed(path, text).join(", "), expected);
}

#[test]
fn npm_manifests_give_real_names() {
    check(
        "web/package.json",
        "\u{feff}{\"scripts\": {\"redis\": \"x\"},\n\"dependencies\": {\"pg\": \"8\",\n\"db\": \"npm:@scope/mysql@2\", \"ui\": \"workspace:*\"},\n\"devDependencies\": {\"jest\": \"29\"}}",
        "2 needs pg, 3 needs @scope/mysql, 4 needs jest",
    );
}

#[test]
fn cargo_manifests_give_every_table() {
    check(
        "Cargo.toml",
        "[dependencies]\nserde.workspace = true\nkv = { package = \"redis\" }\nown = { path = \"own\" }\n# lapin = \"2\"\n[dev-dependencies.tokio]\nversion = \"1\"\n[target.'cfg(unix)'.dependencies]\nlibc = \"0.2\"\n[workspace.dependencies]\nring = \"1\"",
        "2 needs serde, 3 needs redis, 6 needs tokio, 9 needs libc, 11 needs ring",
    );
}

#[test]
fn python_manifests_of_every_kind() {
    check(
        "requirements/dev.txt",
        "# redis\n-r base.txt\nFlask>=3 ; python_version > '3'\ngit+https://u:pw@example.org/x.git#egg=pika\n./local\nsee the wiki\n",
        "3 needs Flask, 4 needs pika",
    );
    check(
        "pyproject.toml",
        "[project]\ndependencies = [\n\"httpx\",\n]\n[dependency-groups]\ndev = [\"ruff\", {include-group = \"x\"}]\n[tool.poetry.dependencies]\npython = \"3\"\nredis = \"5\"",
        "3 needs httpx, 6 needs ruff, 9 needs redis",
    );
    check("Pipfile", "[packages]\ndjango = \"*\"", "2 needs django");
    check("setup.cfg", "[options]\ninstall_requires =\n  celery>=5\npackages = find:", "3 needs celery");
    check(
        "setup.py",
        "setup(name='x',\n install_requires=['pika>=1'], extras_require={'redis': ['zeep']})",
        "2 needs pika, 2 needs zeep",
    );
    check(
        "environment.yml",
        "channels:\n- main\ndependencies:\n- numpy=2\n- pip:\n  - pika",
        "4 needs numpy, 6 needs pika",
    );
}

#[test]
fn go_modules_leave_out_what_is_indirect() {
    let text = "module a.org/m\nrequire b.org/x v1\nrequire (\n\tc.org/y/v2 v2\n\td.org/z v1 // indirect\n)\nexclude (\n\te.org/w v1\n)";
    check("go.mod", text, "2 needs b.org/x, 4 needs c.org/y/v2");
    assert_eq!(read("go.mod", text).unwrap().package.as_deref(), Some("a.org/m"));
}

#[test]
fn maven_and_gradle_leave_out_exclusions_and_comments() {
    check(
        "pom.xml",
        "<project><dependencies><dependency><groupId>a.b</groupId>\n<artifactId>c</artifactId><exclusions><exclusion><groupId>x</groupId><artifactId>y</artifactId></exclusion></exclusions></dependency>\n<!-- <dependency><groupId>d</groupId><artifactId>e</artifactId></dependency> --></dependencies></project>",
        "2 needs a.b:c",
    );
    check(
        "build.gradle.kts",
        "url = \"jdbc:h2\"\nimplementation(\"a.b:c:1\") // api(\"no:no\")\ntestRuntimeOnly group: 'd', name: 'e'\n/* api 'x:y'\n*/ api(\n\"f:g:$v\")\nexclude(group = \"h\", module = \"i\")\napi(project(\":core\"))",
        "2 needs a.b:c, 3 needs d:e, 6 needs f:g",
    );
    check(
        "gradle/libs.versions.toml",
        "[libraries]\na = \"b:c:1\"\nd = { group = \"e\", name = \"f\" }",
        "2 needs b:c, 3 needs e:f",
    );
}

#[test]
fn images_come_from_services_and_stages() {
    check(
        "compose.yaml",
        "services:\n  db:\n    image: \"postgres:${V:-16}\"\n    environment:\n      POSTGRES_PASSWORD: HUNTER2\n  # image: mongo\n  q: {image: '${Q:-bitnami/kafka:3}', environment: [A_B=C]}",
        "3 needs postgres, 5 $POSTGRES_PASSWORD, 7 needs bitnami/kafka, 7 $A_B",
    );
    check("k8s/app.yml", "spec:\n  containers:\n  - image: r.io:5000/redis@sha256:0\n", "3 needs r.io:5000/redis");
    check("site.yml", "hero:\n  image: ghost\n", "");
    check(
        "Dockerfile.dev",
        "FROM --platform=x node:22 AS redis\nENV TOKEN=abc\nFROM redis\nRUN python -c \\\n from mongo",
        "1 needs node, 2 $TOKEN",
    );
}

#[test]
fn rust_paths_name_crates_unless_the_file_binds_them() {
    check(
        "a.rs",
        "use sqlx::{self, postgres::{PgPool as P}};\nuse crate::redis;\nmod lapin;\n// use no::No;\nstruct S;\nimpl S { fn open() { fn inner() {} redis::get(); lapin::go();\nmongodb::Client::new(\"use x::y\"); std::env::var(\"DB_URL\");\nq(r#\"SELECT 1 FROM orders\"#); } }\nmod tests { fn t() {} }",
        "1 imports sqlx, 1 imports sqlx::postgres::PgPool, 2 local crate::redis, 5 Type S, 6 local redis::get, 6 local lapin::go, 6 Function S.open, 7 imports mongodb::Client::new, 7 $DB_URL, 8 queries orders",
    );
}

#[test]
fn javascript_in_all_its_forms() {
    check(
        "a.ts",
        "import type { A } from '@s/p/x';\nexport * from \"./b\";\n/* import 'no' */ const c = require('c');\nexport const run = async () => { const inner = await import(`d`); };\nclass K { constructor() {} save() { return process.env.A_URL } }\ninterface I {}\nconst { B_KEY = 'x' } = process.env;\napp.get('/orders', h); say('Select one from many');",
        "1 imports @s/p/x, 2 local ./b, 3 imports c, 4 imports d, 4 Function run, 5 Type K, 5 Function K.save, 5 $A_URL, 6 Interface I, 7 $B_KEY, 8 Route /orders",
    );
    check(
        "A.vue",
        "<template>import 'no'</template>\n<script setup>\nimport x from 'pinia'\n</script>",
        "3 imports pinia",
    );
    check("a.jsx", "exports.view = function () { return <p>import 'no'</p> }", "1 Function view");
}

#[test]
fn python_go_and_java() {
    check(
        "a.py",
        "import a.b as c, d\nfrom . import e\nfrom f.g import *\n'''import no'''\nclass M:\n  __tablename__ = 'users'\n  def save(self):\n    from h import i\n    x = os.environ['A'] or os.getenv('B')\nLIMIT = 3",
        "1 imports a.b, 1 imports d, 2 local .e, 3 imports f.g, 5 Type M, 6 Table users, 7 Function M.save, 8 imports h.i, 9 $A, 9 $B, 10 Constant LIMIT",
    );
    check(
        "a.go",
        "package a\nimport (\n_ \"b.org/c\"\n)\ntype S interface{}\nfunc (s *Store[T]) Get() { var x = os.Getenv(\"A\"); q(`update carts set a = 1`) }",
        "3 imports b.org/c, 5 Interface S, 6 Function Store.Get, 6 queries carts, 6 $A",
    );
    check(
        "A.java",
        "import static a.b.C.*;\n// import no.No;\npublic class Shop<T> { String s = \"class No\"; }",
        "1 imports a.b.C, 3 Type Shop",
    );
}

#[test]
fn schemas_give_tables_and_columns() {
    check(
        "a.sql",
        "-- create table no (a int);\nCREATE TABLE IF NOT EXISTS public.\"orders\" (\n id numeric(1, 2), buyer int REFERENCES users ON UPDATE SET NULL,\n PRIMARY KEY (id));\nALTER TABLE carts ADD COLUMN note text DEFAULT 'from x';",
        "2 Table orders, 3 Column orders.id, 3 Column orders.buyer, 3 queries users, 5 Column carts.note, 5 queries carts",
    );
    check(
        "schema.prisma",
        "datasource db {\n provider = \"mysql\"\n url = env(\"DB\")\n}\nmodel User {\n id Int\n @@map(\"u\")\n}",
        "2 needs prisma, 3 $DB, 5 Table User, 6 Column User.id",
    );
}

#[test]
fn no_part_of_a_value_is_taken_for_a_name() {
    check(
        ".env.example",
        "export A=1\n# B=2\nKEY=\"first\nSECRET1=\nlast\"\nPEM=-----BEGIN KEY-----\nSECRET2==\n-----END KEY-----\nC = 'x'",
        "1 $A, 3 $KEY, 6 $PEM, 9 $C",
    );
}

#[test]
fn features_and_imports_lead_to_technologies() {
    let names =
        |found: Vec<forge_language::technology::Technology>| found.into_iter().map(|it| it.name()).collect::<Vec<_>>();
    let facts = read("Cargo.toml", "[dependencies]\nsqlx = { features = [\"postgres\"] }").unwrap();
    assert_eq!(names(facts.dependencies[0].technologies()), ["SQLx", "PostgreSQL"]);
    let facts = read("a.py", "from .redis import x\nfrom pymongo import MongoClient").unwrap();
    assert_eq!(facts.imports.iter().flat_map(|it| names(it.technologies())).collect::<Vec<_>>(), ["MongoDB"]);
    assert_eq!(facts.imports.iter().map(Import::package).collect::<Vec<_>>(), [None, Some("pymongo")]);
}

#[test]
fn broken_files_are_unparsable_and_half_written_code_is_read() {
    for (path, text) in [
        ("package.json", "{\"a\": "),
        ("Cargo.toml", "[a"),
        ("compose.yml", "a: [b"),
        ("pom.xml", "<a></b>"),
        ("a.rs", "%% ?? ]] ))"),
    ] {
        assert!(read(path, text).is_err(), "{path}");
    }
    check("a.py", "import redis\ndef broken(:\n", "1 imports redis, 2 Function broken");
    check("a.js", &format!("import 'a'; x = {}1{}", "[".repeat(20_000), "]".repeat(20_000)), "1 imports a");
}

#[test]
fn migrations_and_generated_files_are_known_by_convention() {
    for path in
        ["db/migrations/001_a.sql", "V2__add.sql", "app/migrations/0001_initial.py", "alembic/versions/ab12_x.py"]
    {
        assert!(is_migration(path), "{path}");
    }
    assert!(
        !["src/migrate/mod.rs", "app/migrations/__init__.py", "migrations/README.md"].into_iter().any(is_migration)
    );
    assert!(is_generated("a.go", "// Code generated by x. DO NOT EDIT.\n") && is_generated("a.js", &"a;".repeat(4000)));
    assert!(!is_generated("a.rs", "//! Ids are generated here.\n"));
}

#[test]
fn java_and_kotlin_members_are_told_from_calls() {
    check(
        "A.java",
        "@Table(name = \"claims\")\npublic record A(int b) {\n public A() {}\n private static final int MOST = f(1);\n @GetMapping(\"/claims\")\n public List<B> findAll(int a) {\n return load(a);\n private B b = make();",
        "1 Table claims, 2 Type A, 4 Constant MOST, 5 Route /claims, 6 Function findAll",
    );
    check(
        "A.kt",
        "const val MOST: Int = 5\nsuspend fun <T> List<T>.gain(a: Int) = 0\nprivate val b by lazy(c)\nval f = fun (a: Int) = a",
        "1 Constant MOST, 2 Function gain",
    );
}

#[test]
fn tools_are_told_by_their_files_and_settings() {
    for (path, text, expected) in [
        ("web/webpack.prod.config.js", "", "webpack"),
        (".ESLintrc.json", "{}", "ESLint"),
        (".github/workflows/ci.yml", "", "GitHub Actions"),
        ("src/app.config.ts", "", ""),
        ("main.tf", "# resource \"aws_sqs_queue\"\nresource \"aws_s3_bucket\" \"a\" {}", "Terraform, AWS, Amazon S3"),
        ("application.properties", "#a=jdbc:mysql://b\nurl=jdbc:oracle:thin:me/secret@db", "Oracle Database"),
        ("application.yml", "url: jdbc:postgresql://db/a", "PostgreSQL"),
        ("settings.py", "D = {'ENGINE': 'django.db.backends.sqlite3'}", "SQLite"),
    ] {
        assert!(Format::of(path).is_some(), "{path}");
        let names: Vec<String> = read(path, text).unwrap().tools.into_iter().map(|tool| tool.name).collect();
        assert_eq!(names.join(", "), expected, "{path}");
    }
}
