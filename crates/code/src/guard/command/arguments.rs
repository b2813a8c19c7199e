//! Telling a command's options from its other words, without knowing the program.

use crate::guard::glob::wildcard;

/// Options whose value is the next word, for programs that take them before their subcommand.
const VALUED: [(&str, &str); 9] = [
    ("git", "-C -c --git-dir --work-tree"),
    ("npm", "--prefix -w --workspace --loglevel --registry"),
    ("pnpm", "--filter -F -C --dir"),
    ("yarn", "--cwd"),
    ("bun", "--cwd --filter"),
    ("uv", "--directory --project"),
    ("kubectl", "-n --namespace --context"),
    ("make", "-C -f"),
    ("go", "-C"),
];
/// Options whose value is prose, which may speak of anything.
const MESSAGES: [(&str, &str); 2] = [("git", "-m --message"), ("gh", "-t --title -b --body")];
/// Options that no program gives a value.
const SWITCHES: [&str; 8] = ["--", "--verbose", "--quiet", "--silent", "--recursive", "--offline", "--force", "--yes"];
/// Programs whose long options have one hyphen, as those of PowerShell's cmdlets do.
const UNBUNDLED: &str = "clang ffmpeg find gcc go java javac openssl terraform tofu xcodebuild";

#[derive(Debug, Default)]
pub(crate) struct Arguments<'a> {
    all: &'a [String],
    options: Vec<Flag<'a>>,
    words: Vec<Word<'a>>,
    /// The short options, also those in bundles.
    letters: String,
    is_cmdlet: bool,
}

#[derive(Debug)]
struct Flag<'a> {
    name: &'a str,
    /// After `=`, or the next word if that is known to be its value.
    value: Option<&'a str>,
}

#[derive(Debug)]
struct Word<'a> {
    /// Its index among all the arguments.
    at: usize,
    text: &'a str,
    /// The option before it, whose value it may be.
    after: Option<&'a str>,
}

fn lists(table: &[(&str, &str)], program: &str, option: &str) -> bool {
    table.iter().any(|(name, options)| *name == program && options.split(' ').any(|known| known == option))
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-') && !word.split('=').next().unwrap_or_default().contains(char::is_whitespace)
}

/// The letters of `-abc` or `-n5`.
fn bundle(option: &str) -> Option<&str> {
    let letters = option.strip_prefix('-')?.trim_end_matches(|c: char| c.is_ascii_digit());
    ((1..=6).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(letters)
}

impl<'a> Arguments<'a> {
    pub(super) fn read(program: &str, all: &'a [String]) -> Self {
        let verb = program.split_once('-').map_or("", |(verb, _)| verb);
        let is_cmdlet =
            "add clear copy get invoke move new out remove rename set start stop".split(' ').any(|it| it == verb);
        let bundles = !is_cmdlet && !UNBUNDLED.split(' ').any(|name| name == program);
        let mut read = Self { all, is_cmdlet, ..Self::default() };
        let mut words = all.iter().map(String::as_str).enumerate();
        let mut after = None;
        while let Some((at, word)) = words.next() {
            // In `cargo run -- pip install -r x`, the rest is another program's.
            if word == "--" && all.get(at + 1).is_some_and(|next| !is_option(next)) {
                read.words.extend(
                    words.map(|(at, text)| Word { at, text, after: None }).filter(|word| !is_option(word.text)),
                );
                break;
            }
            // Cargo takes a toolchain where others take an option.
            let is_toolchain = program == "cargo" && word.starts_with('+');
            if !is_option(word) && !is_toolchain {
                read.words.push(Word { at, text: word, after: after.take() });
                continue;
            }
            let (name, mut value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let mut letters = bundle(name).filter(|_| bundles).unwrap_or_default();
            let mut is_message = lists(&MESSAGES, program, name);
            // In `git commit -am text` and `-mtext`, all after the `m` is the message.
            if let Some(end) = letters.find('m').filter(|_| program == "git") {
                is_message = end + 1 == letters.len();
                letters = &letters[..=end];
            }
            read.letters += letters;
            if value.is_none() && (is_message || read.words.is_empty() && lists(&VALUED, program, name)) {
                value = words.next().map(|(_, value)| value);
            }
            let may_take_value =
                value.is_none() && !is_toolchain && !name.starts_with("--no-") && !SWITCHES.contains(&name);
            after = may_take_value.then_some(name);
            read.options.push(Flag { name, value });
        }
        read
    }

    /// The words that are not options, each with its index among all the arguments.
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.words.iter().map(|word| (word.at, word.text))
    }

    /// The first word that is not an option.
    pub(crate) fn subcommand(&self) -> Option<&'a str> {
        self.words.first().map(|word| word.text)
    }

    /// What is left, if these begin with the words of `wanted` and have all its options.
    pub(super) fn after(mut self, wanted: &Arguments<'_>) -> Option<Self> {
        let has = |flag: &Flag<'_>| {
            self.has(&flag.value.map_or(flag.name.to_owned(), |value| format!("{}={value}", flag.name)))
        };
        if !wanted.options.iter().all(has) || self.has("--help") && !wanted.has("--help") {
            return None;
        }
        let mut next = 0;
        for expected in &wanted.words {
            if expected.after.is_some_and(|name| {
                self.options.iter().any(|flag| flag.name == name && flag.value == Some(expected.text))
            }) {
                continue;
            }
            loop {
                let word = self.words.get(next)?;
                if same_word(expected.text, word.text) {
                    self.words.remove(next);
                    break;
                }
                // Only an option's value may stand between, and not that of an option which the pattern has.
                word.after.filter(|option| wanted.options.iter().all(|flag| flag.name != *option))?;
                next += 1;
            }
        }
        Some(self)
    }

    /// Whether one of the options or words is `item`, in any of its spellings.
    pub(crate) fn has(&self, item: &str) -> bool {
        let is_spelt = |text: &str| wildcard(item, text) || self.is_cmdlet && item.eq_ignore_ascii_case(text);
        let is_pair = |name: &str, value: &str| {
            let mut values = [value].into_iter().chain(value.split(','));
            values.any(|value| ['=', ' '].iter().any(|between| is_spelt(&format!("{name}{between}{value}"))))
        };
        let may_be_pair = item.starts_with('-');
        let in_bundles = bundle(item).is_some_and(|letters| {
            letters.len() + 1 == item.len() && letters.chars().all(|letter| self.letters.contains(letter))
        });
        let count = item.split(' ').count();
        in_bundles
            || self.options.iter().any(|flag| {
                is_spelt(flag.name) && flag.value != Some("false")
                    || may_be_pair && flag.value.is_some_and(|value| is_pair(flag.name, value))
            })
            || self.options.iter().any(|flag| {
                flag.value.is_some_and(|value| !value.contains(' ') && item.contains('*') && is_spelt(value))
            })
            || self.words.iter().any(|word| {
                same_word(item, word.text) || may_be_pair && word.after.is_some_and(|name| is_pair(name, word.text))
            })
            || count > 1 && self.all.windows(count).any(|words| is_spelt(&words.join(" ")))
    }
}

/// A path is the same with `./` before it or `/` after it.
fn same_word(pattern: &str, word: &str) -> bool {
    fn bare(path: &str) -> &str {
        let path = path.strip_suffix('/').filter(|rest| !rest.is_empty() && *rest != ":").unwrap_or(path);
        path.strip_prefix("./").unwrap_or(path)
    }
    wildcard(pattern, word) || wildcard(bare(pattern), bare(word))
}
