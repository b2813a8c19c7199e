//! Verdicts on pairs of statements.

use forge_reading::clash::{ClashKind, Statement};

use crate::clash::{CLASHING, COMPATIBLE, DISTINCT, ONE_PROJECT, REPEATING, lines, pairs, read};

/// Names every pair that fails, in either order.
#[track_caller]
fn check(table: &str, holds: impl Fn(&Statement, &Statement) -> bool) {
    let fails = |(one, other): &(&str, &str)| !holds(&read(one), &read(other)) || !holds(&read(other), &read(one));
    let failed: Vec<String> = pairs(table).filter(fails).map(|(one, other)| format!("{one} | {other}")).collect();
    assert!(failed.is_empty(), "\n{}", failed.join("\n"));
}

#[test]
fn clashes_are_found() {
    check(CLASHING, |one, other| one.clash(other).is_some() && !one.repeats(other));
}

#[test]
fn compatible_statements_are_left_alone() {
    check(COMPATIBLE, |one, other| one.clash(other).is_none() && !one.repeats(other));
}

#[test]
fn repeats_are_found() {
    check(REPEATING, Statement::repeats);
}

#[test]
fn statements_that_differ_in_a_detail_are_no_repeats() {
    check(DISTINCT, |one, other| !one.repeats(other));
}

#[track_caller]
fn check_unrelated(texts: impl Iterator<Item = String>) {
    let statements: Vec<(Statement, String)> = texts.map(|text| (read(&text), text)).collect();
    for (at, (later, text)) in statements.iter().enumerate() {
        for (earlier, earlier_text) in &statements[..at] {
            assert_eq!((later.clash(earlier), later.repeats(earlier)), (None, false), "{earlier_text} | {text}");
        }
    }
}

#[test]
fn statements_from_one_template_neither_clash_nor_repeat() {
    check_unrelated((0..60).map(|n| format!("Module m{n} keeps table t{} under rule r{}", n * 7 % 50, n * 13 % 90)));
}

#[test]
fn a_consistent_project_raises_no_alarm() {
    check_unrelated(lines(ONE_PROJECT).map(str::to_owned));
}

#[test]
fn a_clash_has_a_kind_and_says_why() {
    use ClashKind::{Number, RejectedReturns, Rival};
    for (earlier, later, kind, explanation) in [
        ("Use Postgres", "Use Mongo", Rival, "MongoDB and PostgreSQL are rival choices for the database"),
        ("No Firebase", "Use Firestore", RejectedReturns, "Firestore falls under Firebase, which is ruled out"),
        ("!Kafka", "Use Kafka", RejectedReturns, "Kafka is ruled out"),
        ("Require Node 20 or newer", "We run Node 16", Number, "Node.js 16 does not fit at least Node.js 20"),
        ("Uploads are under 5 MB", "Uploads are 9 MB", Number, "9 MB does not fit at most 5 MB"),
    ] {
        let clash = read(later).clash(&read(earlier)).unwrap_or_else(|| panic!("{earlier} | {later}"));
        assert_eq!((clash.kind, &*clash.explanation), (kind, explanation));
    }
}

#[test]
fn one_topic_with_two_choices_is_a_clash() {
    let choose = |text, topic, choice| read(text).with_choice(Some(topic), Some(choice));
    let otter = choose("An otter it is", "Mascot", "otter");
    assert_eq!(choose("Go for the heron", "mascots", "heron").clash(&otter).map(|it| it.kind), Some(ClashKind::Rival));
    assert_eq!(choose("A sea otter", "mascot", "sea otter").clash(&otter), None);
    assert_eq!(choose("Go for the heron", "logo", "heron").clash(&otter), None);
    assert_eq!(choose("No heron", "mascot", "heron").clash(&otter), None);
}
