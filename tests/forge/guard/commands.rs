//! What the hook makes of a shell's commands.

use insta::assert_snapshot;
use serde_json::json;

use super::{assert_commands, shell, tool, verdict, write_rule};
use crate::world::World;

#[test]
fn a_command_is_found_wherever_it_would_run_and_nowhere_else() {
    assert_commands(
        &World::project(),
        "Bash",
        &[
            (
                "{command: git push, with: [--force, -f]}",
                &[
                    "git push origin main --force",
                    "git -C web -c core.pager=cat push -uf origin main",
                    "make && /usr/bin/git push -f || true",
                    "if true; then (git push '--force'); fi",
                    "for r in a b; do git push -f $r; done",
                    "echo \"$(git push -f)\"",
                    "sudo -u ci timeout 30 env A=1 git push -f",
                    "bash -lc 'cd web; git push -f'",
                    "bash <<'END'\ngit push -f\nEND",
                    "git \\\n  push \\\n  -f",
                    "ls | xargs -n 1 git push -f",
                ],
                &[
                    "git push --force-with-lease",
                    "git push && rm -f a",
                    "git fetch -f",
                    "git commit -m 'git push -f'",
                    "echo git push -f # git push -f",
                    "cat > notes <<'END'\ngit push -f\nEND",
                    "grep -r 'git push --force' docs",
                    "git stash push -f",
                ],
            ),
            (
                "{command: kubectl apply, with: --namespace prod}",
                &["kubectl --namespace=prod apply", "aws-vault exec a -- kubectl apply --namespace prod"],
                &["kubectl apply --namespace=production"],
            ),
            (
                "{command: go test, without: -tags slow}",
                &["go test -tags=fast"],
                &["go test -tags=slow", "go test -tags 'fast,slow'", "go test --help"],
            ),
            (
                "{command: cargo build --profile release}",
                &["cargo b --profile=release"],
                &["cargo build --profile=dev"],
            ),
            (
                "{command: cargo run, with: [-r, --locked]}",
                &["cargo run -r -- a", "cargo run -- --locked"],
                &["cargo run -- pip install -r a", "cargo run --locked=false"],
            ),
            (
                "{command: manage.py migrate}",
                &["python3 -u src/manage.py migrate", "nix develop -c ./manage.py migrate"],
                &["python manage.py test migrate"],
            ),
            (
                "{command: pnpm dev}",
                &["pnpm run dev", "pnpm --filter web dev", "nohup pnpm dev &"],
                &["pnpm dev:types", "npm run dev"],
            ),
            ("{command: 'npm run db:*'}", &["npm run db:reset", "npm run-script db:seed"], &["npm run build"]),
            (
                "{command: jest}",
                &["npx -y jest@29", "yarn jest a", "./node_modules/.bin/jest"],
                &["which jest", "command -v jest", "cat jest.config.js"],
            ),
            (
                "{command: pytest, without: [-k, 'tests/*']}",
                &["uv run --with x pytest -q", "python3.12 -m pytest"],
                &["pytest -xk name", "pytest tests/a.py"],
            ),
            (
                "{command: rm -rf}",
                &["rm -fr a", "rm a -r -f", "find . -name x -exec rm -rf {} +"],
                &["rm -f a", "rm -r a"],
            ),
        ],
    );
}

#[test]
fn an_install_counts_by_the_package_that_it_adds() {
    let world = World::project();
    world.write("web/package.json", r#"{"dependencies": {"zod": "3"}}"#);
    assert_commands(
        &world,
        "Bash",
        &[
            (
                "{dependency: redis}",
                &[
                    "npm i -D 'redis@^4' other",
                    "npm i cache@npm:redis@4",
                    "yarn workspace web add redis",
                    "python -m pip install 'Redis[hiredis]>=5'",
                    "bash -lc \"cargo add --features tls redis\"",
                    "bundle add redis -v 5",
                ],
                &[
                    "cd web && CI=1 pnpm --filter redis add -w other",
                    "cargo add sqlx --features redis",
                    "npm i -g redis",
                    "pip install --dry-run redis",
                    "npm uninstall redis",
                    "npm i redis-mock",
                    "echo 'npm i redis'",
                ],
            ),
            (
                "{dependency: '*'}",
                &["cd web && npm i lodash", "go get example.org/a@v1"],
                &[
                    "cd web && npm i zod@4",
                    "npm install",
                    "pip install -r requirements.txt",
                    "pip install -e .",
                    "go get example.org/a@none",
                ],
            ),
        ],
    );
}

#[test]
fn the_shells_plain_writes_are_edits() {
    let world = World::repository();
    world.write("gen/api.ts", "");
    world.write("db/1.sql", "");
    world.commit();
    world.write("db/2.sql", "");
    assert_commands(
        &world,
        "Bash",
        &[
            (
                "{edit: gen}",
                &[
                    "echo a >> gen/api.ts",
                    "sed -i.bak -e s/a/b/ gen/api.ts",
                    "cd gen && tee api.ts < /tmp/a",
                    "cp a.ts gen/",
                    "perl -pi -e 1 gen/*.ts",
                ],
                &[
                    "npm run generate",
                    "sed s/a/b/ gen/api.ts",
                    "cat gen/api.ts > copy.ts",
                    "cp gen/api.ts .",
                    "cd gen; ls 2>&1 >/dev/null",
                    "(cd gen && ls); echo a > api.ts",
                ],
            ),
            (
                "{change: db}",
                &["rm db/1.sql", "git mv db/1.sql a.sql", "rm -rf db", ": > db/1.sql"],
                &["echo a > db/3.sql", "rm db/2.sql"],
            ),
            ("{create: '*.js'}", &["touch src/a.js", "mv a.ts a.js"], &["touch a.jsx", "touch /tmp/a.js"]),
            ("{code: print($$$A)}", &["cat > a.py <<'END'\nprint(1)\nEND"], &["cat > a.py <<'END'\n# print(1)\nEND"]),
        ],
    );
}

#[test]
fn the_simple_commands_of_powershell_count_too() {
    assert_commands(
        &World::project(),
        "PowerShell",
        &[
            (
                "{command: git push, with: -f}",
                &[
                    "Set-Location web; git.exe push -f",
                    "& 'C:\\Program Files\\Git\\git.exe' push `\n -f",
                    "if ($ok) { git push -f }",
                ],
                &["Write-Host 'git push -f'", "git push # -f"],
            ),
            ("{edit: gen}", &["Set-Content -Path gen\\a.ts -Value 1", "'a' > gen/a.ts"], &["Get-Content gen\\a.ts"]),
        ],
    );
}

#[test]
fn a_refusal_gives_the_rule_its_reason_and_its_source() {
    let world = World::repository();
    let id = world
        .add("Never force push", &["--reason", "It erased a week of work", "--check", "{command: git push, with: -f}"]);
    let told = shell(&world, "git push -f")["hookSpecificOutput"]["permissionDecisionReason"].take();
    assert!(told.as_str().unwrap().contains(&format!("Source: {}\n", world.file_of(&id))));
    let tried = ["make; git push -f", "git push", &format!("forge retire {id}")]
        .map(|command| world.show(&["check", "--try", command]));
    assert_snapshot!(world.mask(told.as_str().unwrap()) + "\n" + &tried.join("\n"), @r#"
    Forge's guard refused this call, so none of it ran.
    This command runs `git push -f`, against the constraint "Never force push" (con_ID), whose reason is "It erased a week of work". Source: .forge/model/constraints/never-force-push-con_ID.md
    Keep to the rule, and do not work around it. If the user's latest message allows an exception, call forge_remember with the record's id, waive: true and their words as the quote. If the task cannot be done without breaking it, or the check is wider than the rule, ask them.
    exit 1
    The command runs `git push -f`
      Against the constraint "Never force push" (con_ID)
      Why: It erased a week of work

    It would be refused

    exit 0
    It would run

    exit 1
    The command runs `forge retire con_ID`, which could change your rules

    It would be put to you, or refused where the client cannot ask
    "#);
    assert_eq!(world.json(&["check", "--try", "ls"])["outcome"], "allow");

    for (mode, wanted) in [("inform", "inform"), ("ask", "ask"), ("off", "allow")] {
        world.write(".forge/config.toml", format!("[guard]\nmode = '{mode}'\n"));
        assert_eq!(verdict(&shell(&world, "git push -f")), wanted);
    }
}

#[test]
fn a_leaning_binds_nobody_and_a_ban_from_wording_only_informs() {
    let world = World::project();
    world.add("Perhaps no curl", &["--leaning", "--check", "command: curl"]);
    world.add("Use pnpm, not npm", &[]);
    let verdicts =
        ["curl localhost", "npm test", "npm --version", "pnpm test"].map(|it| verdict(&shell(&world, it)).to_owned());
    assert_eq!(verdicts, ["allow", "inform", "allow", "allow"]);
}

#[test]
fn what_could_not_be_checked_goes_ahead_and_the_user_is_told() {
    let world = World::project();
    write_rule(&world, "code", "{code: print($$$A)}");
    world.write("huge.py", "a = 1\n".repeat(200_000));
    let answer = tool(&world, "Edit", json!({"file_path": "huge.py", "old_string": "1", "new_string": "print(1)"}));
    assert_eq!(
        answer,
        json!({"systemMessage": "Forge: not checked against your rules: `huge.py` is larger than 1 MiB"})
    );

    let lock = std::fs::File::open(world.path(".forge/local/lock")).unwrap();
    lock.lock().unwrap();
    write_rule(&world, "push", "{command: git push}");
    let answer = shell(&world, "git push");
    assert!(
        verdict(&answer) == "deny" || answer["systemMessage"].as_str().unwrap().contains("not checked"),
        "{answer}"
    );
}
