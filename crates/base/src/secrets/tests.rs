use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

// All secrets are invented. Vendors' are put together here so that no scanner takes this file for a leak.
const RANDOM: &str = "q7Zp2LmX9vTb4KdR8sWy1NcH6fGj3AeU5oIk";
const CHOSEN: &str = "Winter2031!";
const HEX: &str = "9a8ff32c1d4e5f60718293a4b5c6d7e8f9012345";
const UUID: &str = "0f8fad5b-d9cb-469f-a165-70867728950e";

/// Each secret goes from the place of `§` in each form, the rest stays, and a second pass finds nothing.
#[track_caller]
fn check(secrets: &[&str], forms: &[&str]) {
    let mut wrong = Vec::new();
    for (form, secret) in forms.iter().flat_map(|form| secrets.iter().map(move |secret| (form, secret))) {
        let got = redacted(&form.replace('§', secret));
        if got != form.replace('§', PLACEHOLDER) || redact(&got).is_some() {
            wrong.push(format!("{form:?} with {secret} gave {got:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn check_kept(texts: &[&str]) {
    let changed: Vec<_> = texts.iter().filter_map(|text| Some((text, redact(text)?))).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn names_are_told_by_their_parts() {
    check(
        &[RANDOM, HEX, UUID],
        &[
            "DEEPGRAM_KEY=§",
            "SUPABASE_SERVICE_ROLE_KEY=§ npm start",
            "const stripeSecretKey = '§';",
            "x-api-key: §",
            "SECRET_KEY_BASE=§",
            "//registry.test/:_authToken=§",
            "API key: §",
        ],
    );
    check(
        &[RANDOM, CHOSEN, "swordfish"],
        &["DB_PASS=§ make run", "PGPASSWORD=§ psql", "spring.datasource.password=§", "export JWT_SECRET=\"§\""],
    );
    check(&["wJalrXUtnFEMI/K7MDENG/bPxRfiCYq7Zp2LmX9v"], &["aws_secret_access_key = §"]);
}

#[test]
fn markup_stays_around_the_placeholder() {
    check(
        &[RANDOM, CHOSEN, "Tr0ub4dor&3xyz!Q"],
        &[
            "**Password:** §",
            "- **Password**: `§`",
            "password: **§**",
            "password：§",
            "| Password | § |",
            "| User | Password |\n| --- | --- |\n| ada | § |\n| bob | `§` |\n",
            r#"{"password":"§","user":"ada"}"#,
            r#"{\"api_key\": \"§\"}"#,
            r#"{"env": "A=1\nDB_PASS=§\nB=2"}"#,
            "<password>§</password>",
            "const pw = process.env.DB_PASSWORD || '§';",
            "get(url, auth=('ada', '§'))",
            "char password[] = \"§\";",
            r#"<add key="DbPassword" value="§"/>"#,
            "- name: DB_PASSWORD\n  value: §\n",
            "password: |\n  §\nuser: ada",
            "const PASSWORD: &str = \"§\";",
            "define('DB_PASSWORD', '§');",
            "source.setPassword(\"§\");",
            "Server=db;User Id=sa;Password=§;Encrypt=true",
        ],
    );
    check(&["x(7k$2!q7Zp2LmX9v", "blue horse q7Zp2LmX9vTb4"], &["DB_PASSWORD=\"§\"", "JWT_SECRET = '§'"]);
    check(&["x(7k$2!q7Zp2LmX9v", ",U{Jw#u7TF2k^XEV?>Uh", "DYSWMnFXaAOTMFpNVKUJ"], &["SECRET_KEY = '§'"]);
    check(&["swordfish"], &["db:\n  password: §\n", "  POSTGRES_PASSWORD: §", "password = \"§\""]);
}

#[test]
fn commands_and_sql_lose_their_passwords() {
    check(
        &[RANDOM, CHOSEN, "swordfish"],
        &[
            "mysql -u root -p§ shop",
            "mysqldump -p'§' shop",
            "curl -s \\\n  -u deploy:§ localhost/api",
            "curl --user 'deploy:§' localhost",
            "curl --user deploy:'§' localhost",
            "report --password § --verbose",
            "sshpass -p § ssh -p 2222 ada@host",
            "run `docker login -u ada -p §` first",
            "echo § | docker login -u ada --password-stdin",
            "redis-cli -a § ping",
            "sqlplus scott/§@orcl",
            "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
            "alter user app identified with caching_sha2_password by '§'",
            "ALTER ROLE app WITH PASSWORD '§';",
        ],
    );
    check(&[RANDOM], &["deploy --token § to start"]);
}

#[test]
fn headers_and_urls_lose_their_secrets() {
    check(
        &[RANDOM, "dXNlcjpwYXNzd29yZA=="],
        &[
            "Authorization: Basic §",
            "curl -H 'Authorization: Token §' localhost",
            r#"{"Authorization": "Bearer §"}"#,
            "send Bearer § along",
            "Cookie: theme=dark; sid=§; lang=de",
            "https://files.test/a?sv=2031&sig=§&sp=r",
            "https://§@git.test/app.git",
        ],
    );
    check(
        &[CHOSEN, "p@ss-word", "top5secret", "Password1", "a/b#c9"],
        &["postgres://app:§@db.internal:5432/orders", "redis://:§@cache", "app:§@tcp(db:3306)/shop"],
    );
    check(&["hunter22"], &["/login?password=§&next=home"]);
    check(
        &[&format!("T01/B02/{RANDOM}")],
        &["https://hooks.slack.com/services/§", "(https://discord.com/api/webhooks/§)"],
    );
}

#[test]
fn speech_loses_its_passwords() {
    check(
        &[RANDOM, CHOSEN, "hunter22"],
        &[
            "the staging password is §.",
            "the password for the staging database is now §, thanks",
            "I changed the password to § today",
            "log in with password § please",
            "use § as the password",
            "Password for staging: §",
            "credentials: admin / §",
            "weil das Passwort lautet §",
            "Das Datenbankpasswort für die Testumgebung ist §.",
            "Der API-Schlüssel ist §",
            "数据库密码是§，不要提交",
            "密码改成了 §。",
            "账号密码是 admin/§",
            "token是§",
            "密码（测试环境）：§",
            "my password's §",
            "Das Passwort habe ich auf § gesetzt",
        ],
    );
    check(&["granola", "blue horse staple"], &["the password is \"§\""]);
    check(&["correct-horse-battery-staple", "493817"], &["the wifi password is §"]);
}

#[test]
fn vendors_tokens_need_no_name() {
    let prefixed = ["ghp_", "sk-ant-api03-", "sk_live_", "glpat-", "xoxb-12-", "hf_", "AIza", "sha256~", "hvs."];
    let mut tokens = prefixed.map(|prefix| format!("{prefix}{RANDOM}")).to_vec();
    tokens.extend([
        format!("AKIA{}", "Q7ZP2LMX5VTB4KDR"),
        format!("eyJ{RANDOM}.eyJ{}.{RANDOM}", RANDOM.repeat(40)),
        format!("123456789:A{RANDOM}"),
        format!("-----BEGIN RSA {0}-----\n{RANDOM}\nAb==\n-----END RSA {0}-----", "PRIVATE KEY"),
        format!("-----BEGIN {0}-----\\n{RANDOM}\\n-----END {0}-----", "PRIVATE KEY"),
        format!("-----BEGIN {}-----\n{RANDOM}\n{RANDOM}", "PRIVATE KEY"),
    ]);
    check(&tokens.iter().map(String::as_str).collect::<Vec<_>>(), &["use § for CI", "用§。", "\"§\"", "it was §."]);
}

#[test]
fn a_long_value_goes_whole() {
    check(&[&RANDOM.repeat(100)], &["token=§ next", "{\"token\": \"§\"}"]);
}

#[test]
fn prose_stays() {
    check_kept(&[
        "the token is refreshed hourly; the password is hashed with argon2id",
        "password: argon2id",
        "The password is base64-encoded, and the password is required!",
        "the password must be 12-character or longer",
        "use argon2id as the password hash",
        "the password for staging is in 1Password",
        "send the password to ada2@example.org",
        "token limit: 4096, max_tokens=4096",
        "Bearer authentication is required",
        "the --password switch reads a file",
        "use the --username and --password switches",
        "fix password PROJ-1234 today",
        "a record is identified by 'slug'",
        "task-management-system-for-teams and sk-learn-compatible-estimators",
        "Das Passwort ist mindestens 12 Zeichen lang",
        "密码用argon2id加密，密码长度是12位",
        "| Password | Must have 12 characters |",
    ]);
}

#[test]
fn code_references_and_ids_stay() {
    check_kept(&[
        "password = request.form[\"password\"]",
        "let token = lexer.next_token(); password = read_password()",
        "connect(user=name, password=entered)",
        "password: string;",
        "\"password\": \"Enter your password\"",
        "url = \"password=\" + input + \"&a\"",
        "API_KEY=$OPENAI_API_KEY and token = process.env.TOKEN",
        "DB_PASS=<your password> API_KEY=your-api-key-here token: ${{ secrets.TOKEN }}",
        "secret: config/secrets.v2.yaml, token: refreshTokenHandler",
        "secret: k8s-prod-db-credentials-v2",
        "pwd: /srv/app2",
        "curl -u <user:password> localhost",
        "auth = HTTPBasicAuth(*pair)",
        "here=$PWD dist=$PWD/target",
        "user_pass = '%s:%s' % pair",
        "https://example.org:8080/a@b and postgres://user:${PGPASSWORD}@db",
        "http://localhost:8080?email=a@example.org",
        "mysql -u root -p shop; docker run --name mongo -p 27017:27017 mongo",
        "the secret is dec_7k2m9x4qpw",
        &format!("fixed in {HEX}; the key is {HEX}; cache key: {RANDOM}; key: {UUID}; token_id={UUID}"),
    ]);
}

#[test]
fn frontmatter_stays_valid() {
    let token = format!("ghp_{RANDOM}");
    let record =
        |lines: &str| format!("---\ntype: Decision\ntopic: the password\nid: dec_7k2m9x4qpw\n{lines}\n---\nWhy\n");
    for (before, after) in [
        ("title: § is for CI", "title: \"[REDACTED] is for CI\""),
        ("title: CI uses § # or §", "title: CI uses [REDACTED] # or [REDACTED]"),
        ("title: \"a: \\\"§\\\"\"", "title: \"a: \\\"[REDACTED]\\\"\""),
        ("forbids: [a, DB_PASS=hunter22, §]", "forbids: [a, \"DB_PASS=[REDACTED]\", \"[REDACTED]\"]"),
        ("forbids:\n  - §\n  - b", "forbids:\n  - \"[REDACTED]\"\n  - b"),
        ("title: >\n  §\n  more", "title: >\n  [REDACTED]\n  more"),
        ("password: hunter22", "password: \"[REDACTED]\""),
    ] {
        assert_eq!(redacted(&record(&before.replace('§', &token))), record(after));
    }
}

/// Pieces that start or end a match in some module.
fn pieces() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = "password¦DB_PASS¦token¦Cookie¦login¦密码¦是¦ is ¦ for ¦ as ¦=¦: ¦:¦ ¦ ¦\n¦\"¦'¦`¦\\¦\\n¦**¦|¦\n|-|-|\n¦,¦;¦&¦\
        @¦://¦/¦(¦)¦[¦]¦<¦>¦</¦ü¦“¦”¦.¦-¦---\n¦- ¦#¦curl -u ¦mysql -p¦--token ¦Bearer ¦ghp_¦sk-¦eyJ¦hunter22¦[REDACTED]¦\
        -----BEGIN PRIVATE ¦KEY-----¦q7Zp2LmX9vTb4KdR8sWy1NcH6fGj3AeU5oIk"
        .split('¦')
        .collect();
    prop::collection::vec(prop::sample::select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_second_pass_finds_nothing(text in pieces()) {
        prop_assert_eq!(redact(&redacted(&text)), None);
    }

    #[test]
    fn json_stays_valid(first in pieces(), second in pieces()) {
        let json = redacted(&serde_json::json!({"a": first, "b": [second, 1]}).to_string());
        let read = serde_json::from_str::<serde_json::Value>(&json);
        prop_assert!(read.is_ok_and(|read| read["b"][1] == 1), "{}", json);
    }
}
