//! How open questions close: a choice names an option, or rejections leave only one.

use forge_language::technology::Technology;

use crate::decisions::effect::EffectKind;
use crate::decisions::error::Result;
use crate::decisions::gist::Gist;
use crate::decisions::memos::Step;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Key, Kind, Model, Record};

fn options(question: &Record) -> Vec<String> {
    let stated: Vec<String> = question.texts(Key::Alternatives).map(str::to_owned).collect();
    let named = || Gist::of(question.statement()).technologies.iter().map(|name| name.name().to_owned()).collect();
    if stated.len() < 2 { named() } else { stated }
}

/// Whether a record speaks of an option, for the job that the question is about, and not `against` it.
fn speaks_of(record: &Record, option: &str, question: &Record, against: &[Technology]) -> bool {
    let gist = Gist::of(record.statement());
    let mut option_gist = Gist::of(option);
    if let Some(name) = Technology::named(option) {
        (option_gist.technologies, option_gist.words) = (vec![name], Vec::new());
    }
    option_gist.is_within(&gist)
        && option_gist.technologies.iter().all(|name| !against.contains(name))
        && gist.fits_scope_of(&Gist::of(question.statement()), &Gist::of(&options(question).join(" ")))
}

/// The ids of the open questions that a decision answers.
pub(super) fn settled_by<'a>(model: &'a Model, record: &Record) -> Vec<&'a str> {
    if record.kind != Kind::Decision {
        return Vec::new();
    }
    let statement = record.read_statement();
    let questions = model.live(Kind::Exploration);
    let answers = |question: &&Record| {
        let same_topic =
            record.text(Key::Topic).zip(question.text(Key::Topic)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
        let chooses = |option: &String| speaks_of(record, option, question, &statement.ruled_out());
        !statement.is_negative() && (same_topic || options(question).iter().any(chooses))
    };
    questions.into_iter().filter(answers).map(|question| question.id.as_str()).collect()
}

/// Where `rejection` leaves an open question with one option, that option becomes a leaning.
pub(super) fn narrow(tx: &mut Transaction<'_>, rejection: &Record) -> Result<()> {
    let strikes = |rejection: &Record, option: &str, question: &Record| {
        // "We will never use it" holds for every job, whatever else the sentence says.
        rejection.is_firm() && speaks_of(rejection, option, question, &rejection.read_statement().chosen())
    };
    let questions: Vec<Record> = tx.model.live(Kind::Exploration).into_iter().cloned().collect();
    for question in questions {
        let mut left = options(&question);
        if left.len() < 2 || !left.iter().any(|option| strikes(rejection, option, &question)) {
            continue;
        }
        let rejections = tx.model.live(Kind::Rejection);
        left.retain(|option| !rejections.iter().any(|rejection| strikes(rejection, option, &question)));
        let [option] = &left[..] else { continue };

        let mut leaning = Record::new(Kind::Decision, &format!("{option}{}", job(&question)));
        leaning.scope = question.scope.common(rejection.scope);
        leaning.set_reason("The other options were ruled out.");
        leaning.add(Key::Category, rejection.text(Key::Category));
        leaning.add(Key::Certainty, ["uncertain"]);
        leaning.add(Key::Evidence, question.text(Key::Evidence));
        leaning.add(Key::Supersedes, [&question.id]);
        let leaning = tx.create(leaning)?;
        tx.trace(&leaning.id, Step::Narrowed, None);
        tx.report(EffectKind::Recorded, &leaning, "it is the last option left");
        tx.report(EffectKind::Replaced, &question, "");
    }
    Ok(())
}

/// " for the cache", if a question says what its options are for.
fn job(question: &Record) -> String {
    let phrase = |word: &str| {
        let (_, rest) = question.statement().rsplit_once(word)?;
        let rest = rest.split([',', ';', ':', '?', '.']).next()?.trim();
        let names_option = options(question).iter().any(|option| rest.contains(option.as_str()));
        (!names_option).then(|| format!("{word}{rest}"))
    };
    let topic = question.text(Key::Topic).map(|topic| format!(" for {topic}"));
    topic.or_else(|| phrase(" for ")).or_else(|| phrase(" für ")).unwrap_or_default()
}
