//! Commands that take a password by a short flag or by position. A flag such as `--password` is a name like any other.

use std::ops::Range;

use super::Scan;
use super::names::Kind;
use super::text::{REACH, head, is_one_of, line_before, offset, run, skip_blanks, word_at};
use super::values::{Place, Value, take};

/// How a command takes its secret.
#[derive(Clone, Copy)]
enum Way {
    /// `-pSECRET`. With a blank between, the word is something else.
    Attached(&'static str),
    /// `-p SECRET`, or attached.
    Flag(&'static str),
    /// `-u user:SECRET`, with that sign.
    Login(&'static str, char),
    /// `user/SECRET@host`.
    Connect,
    /// The argument at this place after that one.
    After(&'static str, usize),
    /// The first argument, or the one after `-String`.
    First,
    Cookies(&'static str),
}

/// The subcommands that must come first, if any, and the ways.
fn ways(program: &str) -> Option<(&'static str, &'static [Way])> {
    use Way::*;
    Some(match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlsh" | "mariadb" | "mariadb-dump" | "7z"
        | "7za" | "rar" | "unrar" => ("", &[Attached("-p")]),
        "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport" | "mongoimport" | "cqlsh"
        | "cypher-shell" => ("", &[Flag("-p")]),
        "docker" | "podman" | "nerdctl" | "buildah" | "skopeo" | "helm" | "oras" | "az" | "oc" | "cf" => {
            ("login", &[Flag("-p")])
        }
        "redis-cli" | "valkey-cli" => ("", &[Flag("-a"), After("AUTH", 1)]),
        "sqlcmd" | "bcp" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => ("", &[Flag("-P")]),
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" => ("", &[Flag("-w")]),
        "ssh-keygen" => ("", &[Flag("-N"), Flag("-P")]),
        "openssl" => ("", &[Flag("-k")]),
        "curl" => {
            ("", &[Login("-u", ':'), Login("--user", ':'), Login("-U", ':'), Login("--proxy-user", ':'), Cookies("-b")])
        }
        "http" | "https" | "xh" => ("", &[Login("-a", ':')]),
        "lftp" => ("", &[Login("-u", ',')]),
        "smbclient" => ("", &[Login("-U", '%')]),
        "sqlplus" | "expdp" | "impdp" => ("", &[Connect]),
        "htpasswd" => ("", &[After("-b", 3), After("-bc", 3), After("-cb", 3), After("-nb", 2), After("-Bbn", 2)]),
        "ConvertTo-SecureString" => ("", &[First]),
        "rabbitmqctl" => ("", &[After("add_user", 2), After("change_password", 2)]),
        _ => return None,
    })
}

pub(super) fn find(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    let program = &text[word.clone()];
    if !text[word.end..].starts_with(' ') {
        return;
    } else if program.eq_ignore_ascii_case("identified") {
        return identified_by(scan, word.end);
    } else if program == "echo" {
        return piped(scan, word.end + 1);
    }
    let Some((subcommand, ways)) = ways(program) else { return };
    let mut arguments = arguments(head(&text[word.end..], REACH));
    if !subcommand.is_empty() && !arguments.by_ref().take(2).any(|argument| argument == subcommand) {
        return;
    }
    let arguments: Vec<&str> = arguments.take_while(|argument| *argument != program).collect();
    for (index, argument) in arguments.iter().enumerate() {
        let later = |by: usize| arguments.get(index + by).map(|argument| offset(text, argument));
        let value_of = |flag: &str| match argument.strip_prefix(flag)? {
            "" => later(1),
            rest if flag.starts_with("--") => rest.strip_prefix('=').map(|rest| offset(text, rest)),
            rest => Some(offset(text, rest)),
        };
        for way in ways {
            let value = match *way {
                Way::Attached(flag) if *argument == flag => None,
                Way::Attached(flag) | Way::Flag(flag) => value_of(flag).map(|at| Value::at(text, at)),
                Way::Login(flag, sign) => value_of(flag).and_then(|at| password_of(scan, at, sign)),
                Way::Connect => Value::at(text, offset(text, argument)).after(text, '/').and_then(|mut value| {
                    value.span.end = value.span.start + text[value.span.clone()].rfind('@')?;
                    Some(value)
                }),
                Way::After(word, by) => later(by).filter(|_| *argument == word).map(|at| Value::at(text, at)),
                Way::First if index == 0 => later(usize::from(*argument == "-String")).map(|at| Value::at(text, at)),
                Way::First => None,
                Way::Cookies(flag) => {
                    value_of(flag).map(|at| take(scan, at, Kind::Cookie, Place::Certain));
                    None
                }
            };
            let Some(value) = value else { continue };
            if !is_another_argument(&text[value.span.clone()]) {
                value.take(scan, Kind::Password, Place::Certain);
            }
            // A later `-p` belongs to the command that this one runs.
            if program == "sshpass" {
                return;
            }
        }
        if program == "sshpass" && !argument.starts_with('-') {
            return;
        }
    }
}

/// Up to the end of the command, or of the sentence that names it.
fn arguments(text: &str) -> impl Iterator<Item = &str> {
    let mut ended = false;
    let lines = text
        .split_inclusive('\n')
        .take_while(move |line| !std::mem::replace(&mut ended, !line.trim_end().ends_with('\\')));
    let mut ended = false;
    lines.flat_map(str::split_whitespace).filter(|argument| *argument != "\\").take_while(move |argument| {
        let is_last = argument.ends_with([';', '`']) || argument.ends_with('.') && argument.len() > 1;
        !std::mem::replace(&mut ended, is_last) && !matches!(*argument, "|" | "&&" | "||") && !argument.starts_with('`')
    })
}

/// A flag, the ports in `docker run --name mongo -p 27017:27017`, or the rest of `-print` in `find mysql -print`.
fn is_another_argument(value: &str) -> bool {
    value.starts_with('-')
        || value.contains(':') && value.chars().all(|c| c.is_ascii_digit() || ":.".contains(c))
        || is_one_of(value, "rint rint0 rune assword")
}

/// Some services take a token as the user, with no password.
fn password_of(scan: &mut Scan<'_>, at: usize, sign: char) -> Option<Value> {
    let login = Value::at(scan.text, at);
    if scan.text[login.span.clone()].starts_with('<') {
        return None;
    }
    let user = run(&scan.text[login.span.clone()], |c| c != sign);
    let user = Value { span: login.span.start..login.span.start + user.len(), quote: "'" };
    user.take(scan, Kind::Key, Place::Certain);
    login.after(scan.text, sign)
}

/// SQL's `IDENTIFIED [WITH plugin] BY '…'`.
fn identified_by(scan: &mut Scan<'_>, mut at: usize) {
    let text = scan.text;
    let next_word = |at: &mut usize| {
        let start = skip_blanks(text, *at);
        let word = run(head(&text[start..], 40), |c| !c.is_whitespace());
        *at = start + word.len();
        word
    };
    let mut word = next_word(&mut at);
    if word.eq_ignore_ascii_case("with") {
        next_word(&mut at);
        word = next_word(&mut at);
    }
    let value = Value::at(text, skip_blanks(text, at));
    // In lower case it is mostly prose: "a record is identified by 'id'".
    let is_sql =
        || line_before(text, at).split(|c: char| !c.is_alphabetic()).any(|word| is_one_of(word, "create alter grant"));
    if word == "BY" || word == "by" && is_sql() {
        value.take(scan, Kind::Password, if word == "BY" { Place::Certain } else { Place::Likely });
    }
}

/// `echo SECRET | docker login --password-stdin`.
fn piped(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    let value = Value::at(text, if word_at(text, at) == "-n" { skip_blanks(text, at + 2) } else { at });
    let rest = run(head(&text[value.span.end..], REACH), |c| c != '\n').trim_start_matches(['"', '\'', ' ']);
    let Some(reader) = rest.strip_prefix('|') else { return };
    if reader.contains("chpasswd") {
        value.after(text, ':').map(|value| value.take(scan, Kind::Password, Place::Certain));
    } else if ["--password-stdin", "--with-token", "sudo -S", "passwd --stdin"].iter().any(|sign| reader.contains(sign))
    {
        value.take(scan, Kind::Password, Place::Certain);
    }
}
