//! What a value looks like, whatever stands around it.

use super::text::{is_one_of, parts, run, starts_with};

/// Terms that mix letters with digits, and stand beside the word "password" in prose.
const TERMS: &str = "argon pbkdf bcrypt scrypt sha md base aes rsa ed utf oauth hs rs es x tls ssl iso rfc cve nist \
    fips pkcs ecdsa hmac scram chacha blake uuid int uint varchar char bytes v win ipv http python k i min max";
const UNITS: &str = "bit bits byte bytes char chars character characters digit digits stellig stellige zeichen day \
    days hour hours min mins minute minutes sec seconds ms px token tokens password fa";
/// What is said of a password, in the place where one could stand.
const NO_VALUES: &str = "true false null none nil undefined empty blank yes no on off string text number boolean \
    bool object value name user username optional mandatory hidden unknown invalid valid wrong correct incorrect \
    secure strong weak default unset never always same todo tbd fixme prompt stdin input field hash plain plaintext \
    cleartext bcrypt scrypt vault keychain keyring env file auto random include omit flag option options flags argument parameter \
    with from that this then when instead only will must should does success failure leer falsch erforderlich mindestens";
const NAME_WORDS: &str = "password passwd pass pwd pw passphrase passwort kennwort secret secrets token key apikey \
    credential credentials";
const EXAMPLE_WORDS: &str = "your yours dein ihr example placeholder dummy fake sample redacted purged changeme \
    replace insert generate here";
const EXTENSIONS: &str = "json yaml yml toml env txt md pem key crt p12 pfx jks conf cfg ini xml rs py js ts go sh";

/// A variable, a template or an example in the place of a value.
pub(super) fn is_stand_in(value: &str) -> bool {
    let enclosed = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_variable = |sigil: char| {
        value.strip_prefix(sigil).is_some_and(|name| {
            let name = name.trim_end_matches(sigil);
            name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:->/".contains(c)) && is_made_of_words(name)
        })
    };
    ["[REDACTED]", "[purged]", "${", "$(", "{{", "#{", "%(", "<%", "...", "…", "***", "••", "xxxx", "XXXX", "://"]
        .iter()
        .any(|sign| value.contains(sign))
        || ["$2a$", "$2b$", "$2y$", "$argon2", "xxx", "env:", "os.environ/", "arn:", "vault:", "file:", "ENC["]
            .iter()
            .any(|start| starts_with(value, start))
        || is_variable('$')
        || is_variable('%')
        || value.contains("%s") && is_made_of_words(value)
        || enclosed('<', '>')
        || enclosed('{', '}')
        || enclosed('[', ']')
        || value.starts_with(['<', '{', '[']) && is_made_of_words(value)
        || !value.contains(char::is_alphanumeric)
        || parts(value).any(|part| is_one_of(part, EXAMPLE_WORDS)) && is_made_of_words(value)
        || is_path(value)
        || is_record_id(value)
}

fn is_path(value: &str) -> bool {
    // Base64 has slashes too, but no plain word before the first.
    let is_folder = |name: &str| {
        is_one_of(name, "Users Volumes Library")
            || name.len() >= 3 && name.chars().all(|c| c.is_ascii_lowercase() || "._-".contains(c))
    };
    let rooted = value.strip_prefix('/');
    ["./", "../", "~/", ".\\"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
        || rooted.is_some_and(is_made_of_words)
        || rooted.and_then(|path| path.split_once('/')).is_some_and(|(folder, _)| is_folder(folder))
        || value.matches('/').count() > 1 && value.split('/').next().is_some_and(is_folder) && !is_base64(value)
        || value.rsplit_once('.').is_some_and(|(_, extension)| is_one_of(extension, EXTENSIONS))
}

fn is_base64(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c)) && value.split('/').any(has_random_case)
}

/// Far more capitals than camel case has, and few words among them, unlike `HTTPBasicAuth`.
fn has_random_case(piece: &str) -> bool {
    let count = |test: fn(&u8) -> bool| piece.bytes().filter(test).count();
    let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let in_words =
        || parts(piece).filter(|part| part.len() >= 3 && part.contains(['a', 'e', 'i', 'o', 'u'])).map(str::len);
    let letters = upper + lower;
    letters >= 10 && lower >= 2 && upper * 3 >= letters && in_words().sum::<usize>() * 2 < letters
}

/// Forge's own: `dec_7k2m9x4qpw`, or a kind and a UUID.
fn is_record_id(value: &str) -> bool {
    value
        .split_once('_')
        .is_some_and(|(kind, id)| is_one_of(kind, "dec con rej exp ten int note") && (id.len() == 10 || is_uuid(id)))
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

pub(super) fn is_commit_hash(value: &str) -> bool {
    matches!(value.len(), 7..=12 | 40) && value.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
}

/// A call, an index, a type, or a path of fields.
pub(super) fn is_code(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!', '@', ':', '(', '$']);
    let name = run(value, |c| c.is_ascii_alphanumeric() || c == '_');
    let rest = &value[name.len()..];
    let is_field = |sign: &str| {
        rest.strip_prefix(sign).is_some_and(|field| {
            let path = run(field, |c| c.is_ascii_alphanumeric() || "_.".contains(c));
            field.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && is_made_of_words(path)
        })
    };
    !name.is_empty()
        && is_made_of_words(name)
        && (name.len() > 1 && (rest.starts_with(['(', '[', '<', '{']) || rest.starts_with("!("))
            || [".", "::", "->", "?.", "!."].into_iter().any(is_field))
}

/// `db_password`, `accessToken2`, `DB_URL`: what a secret is called, and not the secret.
pub(super) fn is_a_name(value: &str) -> bool {
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    // People put these words into passwords too: `Secret1`, `top5secret`.
    let is_one_word = value.chars().skip(1).all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let is_numbered = value.starts_with(char::is_lowercase) && value.ends_with(char::is_numeric);
    if is_one_word && value.contains(char::is_numeric) && !is_numbered {
        return false;
    }
    value.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c))
        && is_made_of_words(value)
        && (is_constant
            || value.bytes().filter(u8::is_ascii_digit).count() < 2
                && parts(value).any(|part| is_one_of(part, NAME_WORDS) || is_one_of(part, "mypassword mysecret")))
}

/// `required`, `hashed`, `argon2id`, `12-character`.
pub(super) fn is_a_description(value: &str) -> bool {
    let mut found = parts(value);
    let lower = value.to_ascii_lowercase();
    let (first, second) = (found.next().unwrap_or_default(), found.next().unwrap_or_default());
    let is_number = |part: &str| part.parse::<u32>().is_ok();
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "-_./+".contains(c)) && is_made_of_words(value);
    is_one_of(value, NO_VALUES)
        || is_plain && lower.starts_with("oauth")
        || is_plain
            && (is_one_of(first, TERMS) && (is_number(second) || is_one_of(second, TERMS))
                || is_number(first) && parts(value).any(|part| is_one_of(part, UNITS))
                || ["ed", "able", "less"].iter().any(|ending| lower.ends_with(ending))
                || is_one_of(&lower, "missing pending nothing something anything"))
}

/// Words, abbreviations and numbers, joined in any way: `k8s-prod-db`, `oauth2ClientSecret`.
pub(super) fn is_made_of_words(value: &str) -> bool {
    value.split(|c: char| !c.is_alphanumeric()).all(|piece| {
        let is_number = |part: &&str| part.starts_with(|c: char| c.is_ascii_digit());
        let count = parts(piece).count();
        let numbers = parts(piece).filter(is_number).count();
        let can_be_spoken = |part: &str| part.split(|c| "aeiouyäöüAEIOUY".contains(c)).all(|run| run.len() <= 5);
        numbers <= 1
            && !has_random_case(piece)
            && (piece.len() <= 5 || count <= 2 || count * 3 <= piece.len() + 1)
            && parts(piece).all(|part| if is_number(&part) { part.len() <= 14 } else { can_be_spoken(part) })
    })
}

/// As a machine makes them.
pub(super) fn is_random(value: &str, shortest: usize) -> bool {
    value.len() >= shortest && value.is_ascii() && !value.contains(' ') && !is_made_of_words(value)
}

/// As people make them when a form asks for digits or signs: `hunter22`, `Blue!Horse`.
pub(super) fn is_chosen(value: &str) -> bool {
    let inner = value.trim_end_matches(['!', '?']);
    let is_address = inner.split_once('@').is_some_and(|(_, host)| {
        host.rsplit_once('.').is_some_and(|(_, end)| end.len() > 1 && end.chars().all(|c| c.is_ascii_lowercase()))
    });
    let has_sign = inner.trim_start_matches(['@', '#', '*', '&', '!']).contains(|c| "!@#$%^&*?~".contains(c));
    value.len() >= 6
        && !value.contains(' ')
        && !is_address
        && !is_a_ticket(inner)
        && value.contains(char::is_alphabetic)
        && (inner.contains(|c: char| c.is_ascii_digit()) || has_sign || is_random(inner, 8))
}

/// `PROJ-1234`.
fn is_a_ticket(value: &str) -> bool {
    value.split_once('-').is_some_and(|(project, number)| {
        project.chars().all(|c| c.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
    })
}

/// `ABCDE-FGH2J-KLMNO-PQ4ST`.
pub(super) fn is_a_serial(value: &str) -> bool {
    let is_group = |group: &str| group.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let length = value.find('-').unwrap_or_default();
    matches!(length, 4..=6)
        && value.split('-').count() >= 4
        && value.split('-').all(|group| group.len() == length && is_group(group))
}

/// `correct-horse-battery-staple`.
pub(super) fn is_passphrase(value: &str) -> bool {
    value.split('-').count() >= 4
        && value.split('-').all(|word| word.len() > 3 && word.chars().all(char::is_alphabetic))
}

/// A label or a message, and not several words chosen as a password.
pub(super) fn is_a_sentence(value: &str) -> bool {
    let is_telling = |word: &str| {
        is_one_of(word, NAME_WORDS)
            || is_one_of(word, "the a an is are be to of in for from or not see der die das ist")
            || is_a_description(word)
    };
    !value.split(' ').any(|word| is_random(word, 12))
        && (value.starts_with(char::is_uppercase) && !value.contains(|c: char| c.is_ascii_digit())
            || value.split(|c: char| !c.is_alphanumeric()).any(is_telling))
}
