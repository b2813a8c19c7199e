//! What the reader leaves to the agent.

use forge_reading::classifier::{Subject, read, read_statement, refers_back};

use crate::classifier::{check, only};

#[test]
fn only_a_whole_lasting_sentence_is_clear() {
    let rows = [
        "We will never use it again.",
        "Never touch that file.",
        "From now on always do it this way.",
        "Those columns must never be renamed.",
        "All exports must be encrypted. Except for the public ones.",
        "In the billing tests:\n- never mock the clock",
        "All exports must always be written to",
        "The button must be blue.",
        "the worker is not starting",
        "The spinner never stops.",
        "the importer always returns null",
        "Don't commit yet.",
        "Use Valkey for this test.",
        "Redis is running now",
        "with Postgres",
        "No way, our schema changes weekly",
        "Once the lease ends, we move to Hetzner.",
        "agreed, let's carry on with the next part",
        "Let's get going on part two",
        "Never do the same again.",
        "We have to rebuild the index after that change",
        "we can't login",
        "no changes were made",
        "Postgres is not responding, the limit was hit",
        "Remember to push.",
        "Remember that bug from yesterday",
        "Remember that I already started the server",
        "Remember that we might move to Valkey",
        "We should probably use Valkey for all caching.",
        "We haven't decided whether to host on Scaleway or OVH.",
    ];
    check(&rows, |text| (read(text, None, -1.0).findings.iter().any(|finding| finding.is_clear), false));
}

#[test]
fn a_plain_lasting_sentence_is_clear() {
    let rows = [
        "Permissions are role based with three roles, owner, editor and viewer",
        "Only the billing service is allowed to talk to Stripe",
        "We don't do gamification",
        "Don't ever change the database schema without asking me first",
        "Next.js is overkill and we're not going to use it",
        "The device has to pass FCC Part 15 before we can sell it",
        "我们所有列表接口都必须分页",
    ];
    check(&rows, |text| (only(text, None).is_clear, true));
}

#[test]
fn what_is_to_be_remembered_is_clear() {
    let rows = [
        "Remember that the staging DB is read-only",
        "please remember that prices are in cents",
        "Remember: releases go out on Tuesdays.",
        "Merk dir: Preise stehen in Cent.",
        "记住，测试库是只读的。",
    ];
    check(&rows, |text| {
        let finding = only(text, None);
        ((finding.is_clear, finding.subject == Subject::RuledOut), (true, false))
    });
}

#[test]
fn a_sentence_that_chooses_and_drops_rules_nothing_out() {
    let rows = [
        "no, we use uv here, stop using pip",
        "no, we use vitest here, stop using jest",
        "stop using npm, use pnpm",
        "never use npm we use pnpm",
        "We don't use Jest, we use Vitest.",
        "We use tabs, not spaces",
        "Drop Jest for Vitest",
        "We ditched our own scripts for Bazel",
        "We dropped the queue in favour of polling",
        "No more Jest, only Vitest",
        "Jest is out, Vitest is in",
        "Ditch the ORM and use plain SQL",
        "No mocks, fakes instead",
        "Kein npm mehr, wir nehmen pnpm",
        "不要用 npm，用 pnpm",
    ];
    check(&rows, |text| {
        let findings = read(text, None, -1.0).findings.into_iter().chain([read_statement(text)]);
        (findings.filter(|finding| finding.subject == Subject::RuledOut).count(), 0)
    });
    let refusals = ["We won't use Redux or MobX", "stop using pip", "Wir nehmen Angular nicht"];
    check(&refusals, |text| (read_statement(text).subject, Subject::RuledOut));
}

#[test]
fn nothing_comes_from_the_message_before() {
    let previous = "I recommend Valkey as the cache for the whole project. Shall I go ahead?";
    check(&["yes, go with that", "no, never", "option 2", "好，就这么定了"], |text| {
        (read(text, Some(previous), -1.0).findings, Vec::new())
    });
    assert!(read("yes, go with that", Some(previous), 0.0).is_likely);
    assert!(!read("yes", Some("Shall I run the tests?"), 0.0).is_likely);
}

#[test]
fn other_languages_give_no_finding() {
    let rows = [
        "Nigdy nie używamy Redis w tym projekcie",
        "baza to zawsze Postgres",
        "Docker nie startuje",
        "このプロジェクトでは必ず Redis を使用する",
        "No usamos Redis, siempre Postgres para todo",
        "On utilise toujours Postgres pour la base",
        "Мы всегда используем Postgres",
        "우리는 항상 Postgres 를 사용합니다",
        "We gebruiken altijd Postgres in dit project",
        "Vi bruker alltid Postgres for alle data",
        "Non usiamo mai Redis in produzione",
        "Sempre use Postgres no backend, nunca Mongo",
    ];
    check(&rows, |text| (read(text, None, -1.0).findings, Vec::new()));
}

#[test]
fn a_turn_that_prescribes_is_likely() {
    let rows = [
        ("dont mock the clock in there", true),
        ("the exporter should stay free of UI code", true),
        ("I'd rather see a plan before you edit", true),
        ("Pamiętaj, że wszystkie ceny trzymamy w groszach, a zaokrąglamy je dopiero na końcu faktury", true),
        ("run the tests again", false),
        ("what does this function do?", false),
        ("the page is still broken", false),
        ("uruchom testy", false),
    ];
    check(&rows, |(text, is_likely)| (read(text, None, 0.0).is_likely, is_likely));
}

#[test]
fn a_sentence_can_only_point_back() {
    let pointing = [
        "forget that",
        "make that one private",
        "make that private",
        "scrap it",
        "no, drop that rule",
        "undo the last one",
        "share that with the team",
        "vergiss das",
        "删掉它",
    ];
    let naming = [
        "",
        "yes",
        "run the tests",
        "fix that bug",
        "forget the rule about rounding",
        "run the tests first",
        "add it to the readme",
    ];
    check(&pointing, |text| (refers_back(text), true));
    check(&naming, |text| (refers_back(text), false));
}
