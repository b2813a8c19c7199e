//! Secrets told in a sentence, in English, German or Chinese.

use super::Scan;
use super::names::{Kind, Name};
use super::pairs::{CLOSERS, next_line};
use super::text::{head, is_one_of, offset, run, skip, skip_blanks, word_at, words_before};
use super::values::{Place, take};

const MAX_WORDS: usize = 12;

const IS: &str = "is was are be been becomes remains reads ist war sind lautet lauten heißt heisst bleibt wäre \
    = - – — -> → =>";
/// After one of `CHANGES`, these stand for "is".
const TO: &str = "to as auf zu in";
const CHANGES: &str = "set sets setting change changed reset update updated rotate rotated defaults setze setz \
    ändere geändert gesetzt wurde habe";
const FILLERS: &str = "now still just simply currently actually always again also has have will should would must \
    here ich wir jetzt nun noch immer einfach aktuell übrigens wieder";
/// These start a phrase that says whose secret it is: "the password for staging is".
const WHOSE: &str = "for of on in at to from i we you that für fuer von vom des der zum zur im auf bei";
const ARTICLES: &str = "the my our a das der mein unser";

/// What can stand between a Chinese name and its value: "is", "was changed to", "now", "by default".
const CHINESE_LINKS: &str = "我们們是为為就改成设設置定了已经經现現在被更换換新重统一都也还還默认認用叫如下：:＝= ";

pub(super) fn find(scan: &mut Scan<'_>, name: &Name) {
    let text = scan.text;
    let mut end = skip(text, name.span.end, CLOSERS);
    if text[end..].starts_with('（') {
        end += head(&text[end..], 60).find('）').map_or(0, |close| close + '）'.len_utf8());
    }
    let links = run(head(&text[end..], 40), |c| CHINESE_LINKS.contains(c));
    if !links.is_ascii() || !text[name.span.clone()].starts_with(|c| c <= 'ÿ') {
        let place = if links.trim().is_empty() { Place::Possible } else { Place::Likely };
        let at = end + links.len();
        // "账号密码是 admin/…" gives the user first.
        let with_user = ["账号", "帐号", "账户", "用户名"].iter().any(|user| text[..name.span.start].ends_with(user));
        let _ = with_user && take(scan, at, Kind::Login, place) || take(scan, at, name.kind, place);
    } else if !value_after(scan, name, end) {
        value_before(scan, name, end);
    }
}

/// "The password for staging is now …".
fn value_after(scan: &mut Scan<'_>, name: &Name, mut at: usize) -> bool {
    let text = scan.text;
    // "Pass" is mostly a verb, and what follows `$PASSWORD` is another argument.
    let can_adjoin = !text[..name.span.start].ends_with('$')
        && name.kind != Kind::Vague
        && !is_one_of(&text[name.span.clone()], "pass");
    if can_adjoin
        && text[at..].starts_with([' ', '\t'])
        && take(scan, skip_blanks(text, at), name.kind, Place::Possible)
    {
        return true;
    }
    let mut changes = words_before(text, name.span.start).take(5).any(|word| is_one_of(word, CHANGES));
    let mut linked = text[..at].ends_with(['\'', '’']) && text[at..].starts_with("s ");
    let mut in_phrase = false;
    at += usize::from(linked);
    for _ in 0..MAX_WORDS {
        at = skip_blanks(text, at);
        if linked && take(scan, next_line(text, at).unwrap_or(at), name.kind, Place::Likely) {
            return true;
        }
        let piece = run(head(&text[at..], 80), |c| !c.is_whitespace());
        let word = piece.trim_end_matches(['*', ':']);
        if piece.is_empty() || piece.ends_with(['.', ';', '!', '?']) {
            break;
        } else if is_one_of(word, IS) && (word != "=" || in_phrase) || changes && is_one_of(word, TO) {
            linked = true;
        } else if is_one_of(word, CHANGES) {
            (changes, linked) = (true, false);
        } else if is_one_of(word, FILLERS) {
        } else if !linked && (in_phrase || is_one_of(word, WHOSE) || word.starts_with('(')) && !word.ends_with(',') {
            (in_phrase, linked) = (true, piece[word.len()..].contains(':'));
        } else {
            break;
        }
        at += piece.len();
    }
    false
}

/// "Use … as the password".
fn value_before(scan: &mut Scan<'_>, name: &Name, end: usize) {
    let text = scan.text;
    // In "as the password hash", the name is not what the sentence is about.
    let next = word_at(text, skip_blanks(text, end));
    if !matches!(name.kind, Kind::Password | Kind::Secret) || !next.is_empty() && !is_one_of(next, WHOSE) {
        return;
    }
    let words: Vec<&str> = words_before(text, name.span.start).take(5).collect();
    let link = words.iter().position(|word| is_one_of(word, "as is als ist"));
    let link = link.filter(|link| *link == 0 || *link <= 3 && is_one_of(words[link - 1], ARTICLES));
    // A word that follows no blank may be the end of a long one.
    let start = link.and_then(|link| words.get(link + 1)).map(|value| offset(text, value));
    if let Some(start) = start.filter(|start| *start == 0 || text[..*start].ends_with([' ', '\n'])) {
        take(scan, start, name.kind, Place::Possible);
    }
}
