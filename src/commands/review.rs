use std::io::{IsTerminal, Read};

use forge_app::consult::Occasion;
use forge_app::guard::NewChecks;
use forge_app::records::{self, Approver, Closing, Edit, Key, Named, Record, Review, Scope, Waiting};
use forge_app::{Context, Store};
use forge_base::Problem;
use forge_base::budget::line;
use serde_json::{Value, json};

use super::{Outcome, effects, provider};
use crate::ui::{FAINT, STRONG, Ui, count};

/// Go through candidates, leanings, tensions, and stale or private records, a key at a time
///
/// For a candidate or a leaning, `y` approves and `n` retires. For a tension, `1` or `2` keeps that side, `r` keeps both
/// and `n` dismisses it. For a record that only you have, `y` shares it with the team, `k` keeps it private for good and
/// `n` retires it. For one that is stale or keeps being waived, `k` keeps it and `n` retires it. For two that say the
/// same, `1` or `2` keeps that one, and `k` both. `s` skips and `q` quits. Each answer is saved at once. Keys can also come from a pipe; with none, this
/// lists what is waiting. A provider that is turned on first reads the turns that are queued for it.
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let readings = provider::read_queue(context, &store, Occasion::Review, ui);
    let review = Review::read(context, &store)?;
    ui.warn_briefly(&review.memory.warnings);
    let items = review.items();
    if ui.is_json() || items.is_empty() {
        ui.report(
            || {
                provider::with_readings(
                    json!({"items": items.iter().map(Waiting::to_json).collect::<Value>()}),
                    readings.as_ref(),
                )
            },
            || "Nothing to review\n".to_owned(),
        );
        return Ok(());
    }
    let mut has_keys = true;
    for (at, item) in items.iter().enumerate() {
        ui.say(format!("{}{FAINT}{}/{}{FAINT:#} {}", if at > 0 { "\n" } else { "" }, at + 1, items.len(), show(item)));
        let Some(key) = has_keys.then(|| ask(ui, choices(item))).flatten() else {
            has_keys = false;
            continue;
        };
        match act(item, &store, key) {
            _ if key == 'q' => {
                ui.say(format!("{} left", count(items.len() - at, "item")));
                break;
            }
            None => ui.say("Skipped"),
            Some(Ok(outcome)) => {
                ui.print(&outcome.effects.iter().map(effects::sentence).collect::<String>());
                super::retire::hint_at_dismissal(ui, &outcome.effects);
            }
            // An earlier answer may have settled this one.
            Some(Err(problem)) => ui.warn(&[problem]),
        }
    }
    if !has_keys {
        ui.hint("run this in a terminal to answer, or use `forge approve`, `edit`, `retire` and `resolve`");
    }
    Ok(())
}

/// One of the keys offered, `s` or `q`. `None` once there is no more input.
fn ask(ui: &Ui, choices: &[(char, &str)]) -> Option<char> {
    let is_terminal = std::io::stdin().is_terminal();
    if is_terminal {
        let offered = choices.iter().chain(&[('s', "skip"), ('q', "quit")]);
        ui.say(offered.map(|(key, what)| format!("  {STRONG}{key}{STRONG:#} {what}")).collect::<String>());
    }
    loop {
        let key = match is_terminal.then(|| console::Term::stderr().read_key()) {
            Some(Ok(console::Key::Char(key))) => key,
            Some(Ok(console::Key::Enter)) => 's',
            Some(Ok(console::Key::Escape | console::Key::CtrlC) | Err(_)) => 'q',
            // Without a terminal on stderr, no key can be read raw.
            Some(Ok(console::Key::Unknown)) if !std::io::stderr().is_terminal() => next_byte()?,
            Some(Ok(_)) => continue,
            None => next_byte()?,
        };
        let key = key.to_ascii_lowercase();
        if "sq".contains(key) || choices.iter().any(|choice| choice.0 == key) {
            return Some(key);
        }
    }
}

fn next_byte() -> Option<char> {
    let mut byte = [0];
    std::io::stdin().read_exact(&mut byte).ok().map(|()| char::from(byte[0]))
}

fn choices(item: &Waiting<'_>) -> &'static [(char, &'static str)] {
    match item {
        Waiting::Candidate(_) => &[('y', "record it"), ('n', "dismiss it")],
        Waiting::Leaning(_) => &[('y', "it is decided"), ('n', "retire it")],
        Waiting::Private(_) => &[('y', "share it with the team"), ('k', "keep it private"), ('n', "retire it")],
        Waiting::Stale(..) | Waiting::Waived(..) => &[('k', "it still holds"), ('n', "retire it")],
        Waiting::Duplicate(_) => &[('1', "keep the first"), ('2', "keep the second"), ('k', "keep both")],
        Waiting::Tension(..) => {
            &[('1', "keep the first"), ('2', "keep the second"), ('r', "resolved, keep both"), ('n', "not a conflict")]
        }
    }
}

fn act(item: &Waiting<'_>, store: &Store, key: char) -> Option<Result<records::Outcome, Problem>> {
    let resolve = |tension: &Record, closing| records::resolve(store, &tension.id, closing, "", Approver::User);
    let outcome = match (item, key) {
        (Waiting::Tension(tension, [first, _]), '1') => resolve(tension, Closing::Keep(&first.id)),
        (Waiting::Tension(tension, [_, second]), '2') => resolve(tension, Closing::Keep(&second.id)),
        (Waiting::Tension(tension, _), 'r') => resolve(tension, Closing::Resolve),
        (Waiting::Tension(tension, _), 'n') => resolve(tension, Closing::Dismiss),
        (Waiting::Private(record), 'y') => {
            let mut edit = Edit::default();
            edit.scope = Some(Scope::Team);
            return Some(records::edit(store, &record.id, &edit, &NewChecks::default()));
        }
        // It may have been approved elsewhere meanwhile, and a dismissal must not retire that record.
        (Waiting::Candidate(candidate), 'n') => {
            records::retire(store, Named::as_seen(&candidate.record.id, &candidate.version()), None)
        }
        (Waiting::Duplicate([first, second]), '1') => records::keep_one(store, &first.id, &second.id),
        (Waiting::Duplicate([first, second]), '2') => records::keep_one(store, &second.id, &first.id),
        (_, 'k') => records::keep(store, &item.record().id, &item.cause()),
        (_, 'y') => records::approve(store, &item.record().id, Approver::User),
        (_, 'n') => records::retire(store, &item.record().id, None),
        _ => return None,
    };
    Some(outcome.map_err(Problem::from))
}

fn show(item: &Waiting<'_>) -> String {
    let record = item.record();
    let day =
        record.text(Key::Created).and_then(|time| time.get(..10)).map(|day| format!(", {day}")).unwrap_or_default();
    let mut lines = vec![
        format!("{FAINT}{}{day}, {}{FAINT:#}", item.label(), line(&record.id, 200)),
        format!("  {STRONG}{}{STRONG:#}", line(record.statement(), 1_000)),
    ];
    let mut add = |label: &str, text: &str| {
        if !text.is_empty() {
            lines.push(format!("  {FAINT}{label}{FAINT:#} {}", line(text, 400)));
        }
    };
    add("Reason:", record.reason());
    match item {
        Waiting::Candidate(candidate) => {
            add("Said:", if candidate.quote == record.statement() { "" } else { &candidate.quote });
            add("In doubt:", &candidate.doubt);
        }
        Waiting::Stale(..) | Waiting::Waived(..) => {
            add("In doubt:", &item.cause());
            add("Checks:", &record.texts(Key::Checks).collect::<Vec<_>>().join(", "));
        }
        Waiting::Tension(_, sides) | Waiting::Duplicate(sides) => {
            ["1", "2"]
                .into_iter()
                .zip(sides)
                .for_each(|(key, side)| add(key, &format!("{} {}", side.kind, side.cited())));
        }
        // All that sharing would give to Git.
        Waiting::Private(_) => {
            for key in [Key::RelatedFiles, Key::Cues, Key::Alternatives, Key::Forbids, Key::Checks] {
                add(&format!("{key}:"), &record.texts(key).collect::<Vec<_>>().join(", "));
            }
        }
        Waiting::Leaning(_) => {}
    }
    lines.join("\n")
}
