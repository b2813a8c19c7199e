//! A decision's status, as people spell it in an ADR or in a record's `status`.

use crate::decisions::State;

/// From the one that binds most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Accepted,
    Unknown,
    Proposed,
    Deprecated,
    Rejected,
    Superseded,
}

const WORDS: [(Status, &str); 5] = [
    (
        Status::Accepted,
        "accepted active adopted agreed amended approved complete completed current decided done final implemented ratified stable \
         akzeptiert angenommen beschlossen accepté acceptée aceptado aceptada aceito 已接受 已采纳 承認 承認済み 採用",
    ),
    (
        Status::Proposed,
        "proposed proposal proposals pending draft drafts drafting wip open rfc deferred postponed provisional tentative \
         discussion hold review vorgeschlagen entwurf proposé propuesto 提议 草案 提案",
    ),
    (
        Status::Deprecated,
        "deprecated obsolete obsoleted retired archive archived outdated reverted revoked veraltet 已废弃 廃止",
    ),
    (
        Status::Rejected,
        "rejected declined withdrawn abandoned cancelled canceled dropped abgelehnt verworfen 已拒绝 却下",
    ),
    (Status::Superseded, "superseded superceded superseeded replaced ersetzt abgelöst 已取代"),
];
/// These may stand before the word that tells.
const LEADING: &str = "status this adr decision record is was has been now in on under fully note warning";
/// A line that starts with one of these only links to another ADR.
const RELATING: &str = "supersedes supercedes superseeds replaces amends extends extended refines refined clarifies clarified \
    relates related see updates updated depends date deciders";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

/// A line's first word that says something, past signs, dates and the like.
fn leading_word(line: &str) -> Option<String> {
    let words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase);
    words.into_iter().find(|word| !is_among(LEADING, word))
}

impl Status {
    pub(crate) fn of_word(word: &str) -> Self {
        let word = word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        WORDS.iter().find(|(_, words)| is_among(words, &word)).map_or(Self::Unknown, |(status, _)| *status)
    }

    /// Several lines may be a history, of which the last counts, or go on in prose. An end is never taken back.
    pub(crate) fn read(text: &str) -> Self {
        let lines = text
            .lines()
            .filter_map(|line| Some((line, leading_word(line)?)))
            .filter(|(_, word)| !is_among(RELATING, word));
        let mut status = None;
        for (line, word) in lines {
            let own = match Self::of_word(&word) {
                _ if Self::replacement(line).is_some_and(|(is_replaced, _)| is_replaced) => Self::Superseded,
                // A template's choices, left as they were.
                Self::Accepted
                    if line.split(['|', '/']).skip(1).any(|choice| Self::of_word(choice) != Self::Unknown) =>
                {
                    Self::Unknown
                }
                Self::Superseded if status.is_some() => continue,
                Self::Accepted if word == "amended" && status.is_some() => continue,
                own => own,
            };
            if status.is_none_or(|known| own != Self::Unknown && known < Self::Deprecated) {
                status = Some(own);
            }
        }
        status.unwrap_or(if leading_word(text).is_some() { Self::Accepted } else { Self::Unknown })
    }

    /// Whether a paragraph above an ADR's text says that it no longer holds.
    pub(crate) fn is_notice(text: &str) -> bool {
        let is_empty_field = text.trim_end().ends_with(':')
            || ["n/a", "none", ": -"].iter().any(|it| text.to_lowercase().trim_end().ends_with(it));
        !is_empty_field && leading_word(text).is_some_and(|word| Self::of_word(&word) >= Self::Deprecated)
    }

    /// For a line that says "superseded by" or "supersedes": whether it is the first, and what follows.
    pub(crate) fn replacement(line: &str) -> Option<(bool, &str)> {
        let lower = line.to_ascii_lowercase();
        let verbs = ["superseded by", "superceded by", "replaced by", "supersedes", "supercedes", "replaces"];
        let (at, verb) = verbs.into_iter().filter_map(|verb| Some((lower.find(verb)?, verb))).min()?;
        let rest = &line[at + verb.len()..];
        let is_whole = !lower.contains("part")
            || !["partial", "partly", "in part", "parts of"].iter().any(|it| lower.contains(it));
        let names_one =
            rest.contains(char::is_alphanumeric) && !["n/a", "none"].iter().any(|it| lower.trim_end().ends_with(it));
        // Further into a sentence, it is likelier to be about a technology.
        (is_whole && names_one && line[..at].split_whitespace().count() <= 5).then_some((verb.ends_with("by"), rest))
    }

    pub(crate) fn was_decided(self) -> bool {
        matches!(self, Self::Accepted | Self::Deprecated | Self::Superseded)
    }

    pub(crate) fn state(self) -> State {
        match self {
            Self::Accepted | Self::Unknown | Self::Proposed => State::Active,
            Self::Deprecated | Self::Rejected => State::Retired,
            Self::Superseded => State::Superseded,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{self, *};

    #[test]
    fn a_status_is_read_as_people_spell_it() {
        for (text, wanted) in [
            ("✔️ APPROVED (2031-05-01)", Accepted),
            ("2031-04-01 proposed\n2031-05-01 accepted", Accepted),
            ("Supersedes ADR 4", Accepted),
            ("Accepted\nWe later dropped one of the two queues.", Accepted),
            ("Accepted, partly superseded by ADR 9", Accepted),
            ("Accepted\nSuperseded by: n/a", Accepted),
            ("Accepted, then superceded by 12", Superseded),
            ("Deprecated\nAccepted in 2029", Deprecated),
            ("Under review", Proposed),
            ("Proposed\nAmended by ADR 3", Proposed),
            ("Not accepted", Unknown),
            ("Partially implemented", Unknown),
            ("accepted | rejected | deprecated", Unknown),
            ("🤷", Unknown),
        ] {
            assert_eq!(Status::read(text), wanted, "{text}");
        }
    }
}
