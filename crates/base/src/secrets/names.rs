//! Which words name a secret, told by their parts.

use std::ops::Range;

use super::text::{is_one_of, offset, parts, words_before};

const MAX_NAME_BYTES: usize = 100;

/// What a name promises of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A person may have chosen it, so it can be a plain word.
    Password,
    /// A few digits.
    Pin,
    /// A token or an API key. The name has other uses, so the value must look the part.
    Secret,
    /// `DEEPGRAM_KEY`: a long random value, in hex too.
    Key,
    /// `key` or `signature`: a long random value that is no commit hash or UUID.
    Vague,
    /// A user and a password, or a token.
    Login,
    /// A scheme such as `Basic`, and then a token.
    Authorization,
    Cookie,
}

pub(super) struct Name {
    pub(super) span: Range<usize>,
    pub(super) kind: Kind,
}

/// Before `key`, these make it a credential.
const SECRET_KEYS: &str = "api access secret private auth account signing encryption license licence activation master app \
    application client consumer service role admin session shared subscription deploy webhook hmac jwt aes ssh";
/// Before `key` or `token`, these make it something else.
const HARMLESS: &str = "public pub publishable site cache primary foreign sort partition hash idempotency row object \
    bucket routing dedup lookup index unique map record query storage translation project issue gpg host page next \
    progress continuation cursor sync resume cancel cancellation design max min eos bos pad lock s3";
/// Before `pass` or `pin`, these make it a credential.
const ACCOUNTS: &str = "db database user admin root smtp mail email ftp sftp ssh redis mysql pg postgres mongo rabbit \
    rabbitmq mq ldap bind proxy auth login wifi vpn store key keystore api app sudo become default sim card";
/// After a name, these make it a fact about the secret.
const FACTS: &str = "id ids name names file path dir url uri endpoint type kind length len size limit count hash \
    digest sha fingerprint checksum ref arn version format field header prefix pattern regex policy label env var \
    ttl expiry expires algorithm alias address";
/// After a name, these change nothing.
const VARIANTS: &str = "value base b hex plain raw text string str old new prod production staging stage dev test \
    local live admin root db confirm confirmation";

/// The name that `word` is, if any.
pub(super) fn at(text: &str, word: Range<usize>) -> Option<Name> {
    let name = &text[word.clone()];
    // The shell's `$PWD` is a folder.
    if name.len() > MAX_NAME_BYTES || name == "PWD" && text[..word.start].ends_with(['$', '{']) {
        return None;
    }
    let (part, kind) = parts(name).filter_map(|part| Some((part, kind_of(part)?))).last()?;
    let before = &name[..offset(name, part)];
    let after = &name[offset(name, part) + part.len()..];
    let own = parts(before).last();
    // A word that the sentence puts before the name qualifies it too: "cache key", "API key".
    let qualifier = own.or_else(|| words_before(text, word.start).next()).unwrap_or_default();
    let qualifier = qualifier.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_variable = own.is_some() && !name.contains(char::is_lowercase);
    let kind = match kind {
        _ if is_one_of(part, "key token") && is_one_of(qualifier, HARMLESS) => return None,
        _ if is_one_of(part, "key schlüssel") && is_one_of(qualifier, SECRET_KEYS) => Kind::Secret,
        _ if is_one_of(part, "key") && own.is_some() => Kind::Key,
        _ if is_one_of(part, "pass") && (is_variable || is_one_of(qualifier, ACCOUNTS)) => Kind::Password,
        _ if is_one_of(part, "secret") && is_variable => Kind::Password,
        _ if is_one_of(part, "pin") && name != "PIN" && !is_one_of(qualifier, ACCOUNTS) => return None,
        _ if is_one_of(part, "code") && !text[..word.start].ends_with(['?', '&']) => return None,
        kind => kind,
    };
    let kind = match kind {
        _ if parts(after).any(|part| is_one_of(part, FACTS)) => return None,
        _ if parts(after).all(|part| is_one_of(part, VARIANTS) || part.parse::<u32>().is_ok()) => kind,
        Kind::Password | Kind::Secret | Kind::Key => Kind::Key,
        _ => return None,
    };
    Some(Name { span: word, kind })
}

/// Every word of every text comes here.
fn kind_of(part: &str) -> Option<Kind> {
    let mut buffer = [0; 40];
    let lower = buffer.get_mut(..part.len())?;
    lower.copy_from_slice(part.as_bytes());
    lower.make_ascii_lowercase();
    // An ending matches names that are run together: `PGPASSWORD`, `Datenbankpasswort`.
    let ends = |endings: &[&str]| endings.iter().any(|ending| lower.ends_with(ending.as_bytes()));
    Some(match &*lower {
        b"passwords" | b"pw" | b"pwd" | b"psw" | b"pswd" | b"psk" | b"passcode" | b"requirepass" | b"masterauth" => {
            Kind::Password
        }
        b"pin" => Kind::Pin,
        b"pass" | b"bearer" => Kind::Secret,
        b"pat" | b"pepper" | b"sessionid" | b"jsessionid" | b"phpsessid" | b"jwt" => Kind::Key,
        b"key" | b"keys" | b"tokens" | b"secrets" | b"sig" | b"signature" | b"salt" | b"code" => Kind::Vague,
        b"auth" | b"login" | b"creds" | b"credential" | b"credentials" | b"zugangsdaten" => Kind::Login,
        b"authorization" => Kind::Authorization,
        b"cookie" | b"cookies" => Kind::Cookie,
        [_, _, _, _, _, ..] => match lower[lower.len() - 1] {
            b'd' if ends(&["password", "passwd", "pwd"]) => Kind::Password,
            b't' if ends(&["passwort", "kennwort"]) => Kind::Password,
            b'e' if ends(&["passphrase"]) => Kind::Password,
            b's' if ends(&["pass"]) && is_one_of(&part[..part.len() - 4], ACCOUNTS) => Kind::Password,
            b'y' if ends(&["key"]) && is_one_of(&part[..part.len() - 3], SECRET_KEYS) => Kind::Secret,
            b't' | b'n' | b's' if ends(&["secret", "token", "geheimnis"]) => Kind::Secret,
            b'l' if ends(&["schlüssel", "schluessel"]) => Kind::Vague,
            _ => return None,
        },
        _ => return None,
    })
}

/// Chinese has no blanks, so a name can start at any character.
pub(super) fn chinese_at(text: &str, at: usize) -> Option<Name> {
    let rest = &text[at..];
    let words: &[(&str, Kind)] = match rest.chars().next()? {
        '密' => &[("密码", Kind::Password), ("密碼", Kind::Password), ("密钥", Kind::Secret), ("密鑰", Kind::Secret)],
        '口' => &[("口令", Kind::Password)],
        '秘' => &[("秘钥", Kind::Secret)],
        '私' => &[("私钥", Kind::Secret)],
        '令' => &[("令牌", Kind::Secret)],
        '授' => &[("授权码", Kind::Password)],
        '凭' => &[("凭证", Kind::Login), ("凭据", Kind::Login)],
        _ => return None,
    };
    let (word, kind) = words.iter().find(|(word, _)| rest.starts_with(word))?;
    Some(Name { span: at..at + word.len(), kind: *kind })
}
