//! Takes credentials out of text before it is stored.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex_lite::{Captures, Regex};

pub const PLACEHOLDER: &str = "[REDACTED]";

struct Rule {
    /// The pattern is compiled and run only if the text holds one of these, in any case.
    keywords: &'static [&'static str],
    /// The group `secret` is replaced.
    pattern: &'static str,
    accept: fn(&Captures<'_>) -> bool,
}

const RULES: [Rule; 5] = [
    Rule {
        keywords: &["private key"],
        // A key that was cut short has no closing line; its base64 lines go all the same.
        pattern: r"(?P<secret>-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[\s\S]*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|(?:\s+[A-Za-z0-9+/=]{16,})+))",
        accept: |_| true,
    },
    Rule {
        keywords: &[
            "akia",
            "asia",
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "sk-",
            "k_live_",
            "k_test_",
            "whsec_",
            "xox",
            "xapp-",
            "aiza",
            "ya29.",
            "npm_",
            "pypi-",
            "hf_",
            "sg.",
            "eyj",
            "dop_v1_",
            "shpat_",
            "gsk_",
            "hooks.slack.com",
        ],
        pattern: concat!(
            r"\b(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}",
            r"|sk-[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{24,}|(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
            r"|AIza[\w-]{35}|ya29\.[\w-]{30,}|(?:npm|hf|gsk|shpat|dop_v1)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}",
            r"|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*|hooks\.slack\.com/services/[\w/]{20,})",
        ),
        // `sk-` also starts names made of ordinary words.
        accept: |found| {
            let secret = &found["secret"];
            !secret.starts_with("sk-")
                || secret.split('-').any(|part| part.len() >= 16)
                || looks_random(&secret[3..], 20)
        },
    },
    Rule {
        keywords: &["://"],
        pattern: r"://[^\s:/@\[]*:(?P<secret>[^\s/]+)@[\w\[]",
        accept: |found| {
            let after_port = found["secret"]
                .strip_prefix(|c: char| c.is_ascii_digit())
                .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
            !is_stand_in(&found["secret"]) && !after_port.is_some_and(|rest| rest.starts_with(['?', '#']))
        },
    },
    Rule {
        keywords: &["bearer ", "basic "],
        pattern: r"(?i)\b(?P<scheme>bearer|authorization: *basic) +(?P<secret>[\w.~+/-]{12,}=*)",
        accept: |found| found["scheme"].len() > "bearer".len() || looks_random(&found["secret"], 16),
    },
    Rule {
        keywords: &["passw", "passphrase", "pwd", "secret", "token", "key", "credential"],
        pattern: concat!(
            r#"(?i)(?P<name>passw(?:or)?[dt]|passphrase|pwd|secret|token|credentials?|(?:api|access|secret|private|auth|account|signing|encryption|license|master)[_ -]?key)"#,
            r#"(?:_[a-z0-9]+)?["'`]? *(?P<link>:=|=>|[:=]| is| ist) *(?P<quote>["'`]?)"#,
            // An `&` belongs to the value unless it starts the next parameter of a query.
            r#"(?P<secret>[^\s"'`,;&]*[^\s"'`,;&.)}](?:&[^\s"'`,;&=]*[^\s"'`,;&=.)}])*)(?:[\s"'`,;&.)}]|$)"#,
        ),
        accept: |found| {
            let (secret, name) = (&found["secret"], found["name"].to_ascii_lowercase());
            let is_password = name.starts_with('p') && !name.starts_with("pr");
            // People choose passwords, so those need not look random if they are plainly assigned.
            let assigned =
                &found["link"] == "=" && !found[0].trim_end().contains(' ') || matches!(&found["quote"], "\"" | "'");
            !is_stand_in(secret)
                && match is_password {
                    true => looks_random(secret, 6) || assigned && secret.len() >= 6 && !is_code(secret),
                    false => looks_random(secret, 12),
                }
        },
    },
];

/// As [`redact`], for a caller that need not know whether there was a credential.
pub fn redacted(text: &str) -> String {
    redact(text).unwrap_or_else(|| text.to_owned())
}

/// Returns `text` with each credential replaced by [`PLACEHOLDER`], or `None` if it holds none.
pub fn redact(text: &str) -> Option<String> {
    static KEYWORDS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let (words, rules): (Vec<&str>, _) =
            (0..RULES.len()).flat_map(|rule| RULES[rule].keywords.iter().map(move |word| (*word, rule))).unzip();
        let kind = Some(aho_corasick::AhoCorasickKind::ContiguousNFA);
        (AhoCorasick::builder().ascii_case_insensitive(true).kind(kind).build(words).expect("few keywords"), rules)
    });
    static PATTERNS: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

    let mut suspected = [false; RULES.len()];
    for found in KEYWORDS.0.find_overlapping_iter(text) {
        suspected[KEYWORDS.1[found.pattern().as_usize()]] = true;
    }
    let mut redacted: Option<String> = None;
    for ((rule, pattern), _) in RULES.iter().zip(&PATTERNS).zip(suspected).filter(|(_, suspected)| *suspected) {
        let pattern = pattern.get_or_init(|| Regex::new(rule.pattern).expect("a valid pattern"));
        let current = redacted.as_deref().unwrap_or(text);
        let (mut out, mut copied) = (String::new(), 0);
        for secret in pattern.captures_iter(current).filter(rule.accept).filter_map(|found| found.name("secret")) {
            out.extend([&current[copied..secret.start()], PLACEHOLDER]);
            copied = secret.end();
        }
        if copied > 0 {
            redacted = Some(out + &current[copied..]);
        }
    }
    redacted
}

/// A variable, a template or an example in the place of a value.
fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '[', '%', '*', '/', '~'])
        || value.contains("://")
        || ["password", "pass", "secret"].contains(&lower.as_str())
        || lower.starts_with("your")
        || lower.starts_with("xxx")
}

/// An expression, a path or the name of a variable.
fn is_code(value: &str) -> bool {
    let parts = || value.split(['_', '.', '/', '-']);
    let is_letters = |part: &str| part.len() <= 12 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let has_a_word = parts().any(|part| part.len() > 3 && is_letters(part));
    // Beside a word, `k8s` and `i18n` are words too.
    let is_word = |part: &str| {
        part.len() <= 12 && is_letters(part.trim_end_matches(|c: char| c.is_ascii_digit()))
            || has_a_word && part.len() <= 4
    };
    value.contains(['(', '[', '<']) || value.contains("::") || parts().count() > 1 && parts().all(is_word)
}

/// Letters mixed with digits, or with many changes of case, and not made of words.
fn looks_random(value: &str, shortest: usize) -> bool {
    let bytes = value.as_bytes();
    let mixed = bytes.iter().any(u8::is_ascii_digit) && bytes.iter().any(u8::is_ascii_alphabetic);
    let humps = bytes.windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    let is_algorithm = ["argon2", "pbkdf2", "sha256", "sha512", "base64", "aes256"]
        .iter()
        .any(|name| value.to_ascii_lowercase().starts_with(name));
    value.is_ascii()
        && value.len() >= shortest
        && (mixed || humps * 5 >= value.len())
        && !is_code(value)
        && !is_algorithm
}

#[cfg(test)]
mod tests {
    use super::*;

    // Samples are put together here so that no scanner takes this file for a leak.
    const RANDOM: &str = "q7Zp2LmX9vTb4KdR8sWy1NcH6fGj3AeU5oIk";

    #[test]
    fn credentials_go_and_their_context_stays() {
        let cases = [
            ("use @ for CI", format!("ghp_{RANDOM}")),
            ("ANTHROPIC_API_KEY=@", format!("sk-ant-api03-{RANDOM}")),
            ("密钥是@。", format!("sk-{RANDOM}")),
            ("id @.", format!("AKIA{}", "IOSFODNN7EXAMPLE")),
            ("stripe: @", format!("sk_live_{RANDOM}")),
            ("jwt @ expired", format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}")),
            ("postgres://app:@@db.internal:5432/orders", "p@ss-word".to_owned()),
            ("Authorization: Bearer @", RANDOM.to_owned()),
            ("Authorization: Basic @", "dXNlcjpwYXNzd29yZA==".to_owned()),
            ("aws_secret_access_key = @", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY".to_owned()),
            ("{\"apiKey\": \"@\"}", "0f8fad5b-d9cb-469f-a165-70867728950e".to_owned()),
            ("the staging password is @.", "hunter22".to_owned()),
            ("the password is @.", "Tr0ub4dor&3xyz!Q".to_owned()),
            ("/login?password=@&next=home", "hunter22".to_owned()),
            ("DB_PASSWORD=@ make run", "swordfish".to_owned()),
            ("key:\n@\nend", format!("-----BEGIN RSA {0}-----\n{RANDOM}\n-----END RSA {0}-----", "PRIVATE KEY")),
            ("cut @ short", format!("-----BEGIN {}-----\n{RANDOM}\n{RANDOM}", "PRIVATE KEY")),
        ];
        for (context, secret) in cases {
            let expected = context.replacen('@', PLACEHOLDER, 1);
            assert_eq!(redact(&context.replacen('@', &secret, 1)).as_ref(), Some(&expected));
            assert_eq!(redact(&expected), None, "redacting twice changed {expected}");
        }
    }

    #[test]
    fn ordinary_text_survives() {
        for text in [
            "fixed in 9a8ff32c1d4e5f60718293a4b5c6d7e8f9012345",
            "note_83d1083b-1700-400e-bb06-736b2724abee",
            "the token is refreshed hourly; the password is hashed with argon2id",
            "password: argon2id",
            "API_KEY=$OPENAI_API_KEY and token = process.env.TOKEN",
            "let token = lexer.next_token(); password = read_password()",
            "secret: config/secrets.v2.yaml, token: refreshTokenHandler",
            "https://example.org:8080/a@b and postgres://user:${PGPASSWORD}@db",
            "task-management-system-for-teams and sk-learn-compatible-estimators",
            "Bearer authentication is required",
            "max_tokens=4096",
            "pwd: /srv/app2",
            "http://localhost:8080?email=a@example.org",
            "secret: k8s-prod-db-credentials-v2",
        ] {
            assert_eq!(redact(text), None);
        }
    }
}
