use forge_reading::classifier::{Class, Subject, Tone, read, read_statement};

use crate::classifier::{check, only};

#[test]
fn a_turn_has_a_class() {
    let rows = [
        ("We're going with Valkey for the session store.", Class::Decision),
        ("Invoices must never be edited once they are sent.", Class::Constraint),
        ("We've ruled out Couchbase for this product.", Class::Rejection),
        ("We haven't decided whether to host on Scaleway or OVH.", Class::Exploration),
        ("The goal of the product is to help beekeepers spot sick hives early.", Class::Goal),
        ("Correction: we switched from Mailgun to Postmark.", Class::Correction),
        ("Wir haben uns für Keycloak als Login entschieden.", Class::Decision),
        ("所有对外接口都必须做签名校验", Class::Constraint),
        ("rename that variable and run the tests again", Class::Noise),
        ("let's go with a for loop in this function", Class::Noise),
        ("maybe the cache is stale, try clearing it", Class::Noise),
        ("why did we choose Valkey?", Class::Noise),
        ("mach den button bitte etwas größer", Class::Noise),
        ("帮我看下这个报错", Class::Noise),
        ("", Class::Noise),
    ];
    check(&rows, |(text, class)| (read(text, None, 0.0).class, class));
}

#[test]
fn plain_statements_are_clear() {
    let rows = [
        "We will use Svelte for the whole admin site.",
        "We will never use Couchbase.",
        "Final decision: we use CouchDB for the archive.",
        "We'll use MariaDB for invoices",
        "Decision: Valkey for rate limits",
        "The app must always start without a network.",
        "Fix the lint errors. We've decided to use Valkey as our cache. Then push.",
    ];
    check(&rows, |text| {
        let finding = only(text, None);
        ((finding.is_clear, finding.tone), (true, Tone::Plain))
    });
}

#[test]
fn a_hedged_statement_is_an_exploration() {
    let rows = [
        ("I think we should probably use CouchDB for the archive", Subject::Choice),
        ("we're going with Scaleway for hosting. probably", Subject::Choice),
        ("We'll use Valkey for all caching if the licence allows it.", Subject::Choice),
        ("We probably won't support Internet Explorer", Subject::RuledOut),
        ("I don't think we need Kubernetes for this project", Subject::RuledOut),
        ("Maybe we should require signed commits in this repo", Subject::Rule),
        ("Wir nehmen vermutlich Keycloak für den Login", Subject::Choice),
        ("消息队列我们可能会选 Pulsar", Subject::Choice),
    ];
    check(&rows, |(text, subject)| {
        let finding = only(text, None);
        ((finding.class, finding.subject, finding.tone), (Class::Exploration, subject, Tone::Hedged))
    });
}

#[test]
fn a_turn_can_hold_two_findings() {
    let (plain, hedged) = (Tone::Plain, Tone::Hedged);
    let rows = [
        ("All exports must be encrypted. Backups must never leave the EU.", Class::Constraint, [plain, plain]),
        ("Hosting is probably Scaleway. The database is definitely MariaDB.", Class::Decision, [hedged, plain]),
    ];
    check(&rows, |(text, class, tones)| {
        let reading = read(text, None, 0.0);
        ((reading.class, reading.findings.iter().map(|finding| finding.tone).collect()), (class, tones.to_vec()))
    });
}

#[test]
fn caution_only_ever_takes_away() {
    let turns = include_str!("../../../training/working-1.txt").lines().filter_map(|line| line.split(" ||| ").nth(1));
    let counts = [-1.0, 0.0, 1.0].map(|caution| {
        let findings: Vec<_> = turns.clone().flat_map(|text| read(text, None, caution).findings).collect();
        (findings.len(), findings.iter().filter(|finding| finding.is_clear).count())
    });
    assert!(counts.is_sorted_by(|bold, wary| bold.0 >= wary.0 && bold.1 >= wary.1), "{counts:?}");
}

#[test]
fn a_given_statement_is_kept_as_typed() {
    let rows = [
        ("use Valkey for caching", Subject::Choice),
        ("Orders are stored in MariaDB.", Subject::Choice),
        ("Responses must take under 200 ms", Subject::Rule),
        ("We will not use Couchbase", Subject::RuledOut),
        ("No GraphQL", Subject::RuledOut),
        ("Should we use Scaleway or OVH? Still undecided.", Subject::OpenQuestion),
        ("Our goal is to help beekeepers keep their hives alive", Subject::Goal),
        ("> {x}", Subject::Choice),
    ];
    check(&rows, |(text, subject)| {
        let finding = read_statement(text);
        ((finding.statement, finding.subject), (text.to_owned(), subject))
    });
    let long = "Every export is signed and kept ".repeat(40);
    assert_eq!(read_statement(&long).statement, long.trim());
    let finding = read_statement("Use MariaDB, because the team knows it.");
    assert_eq!((&*finding.statement, finding.reason.as_deref()), ("Use MariaDB", Some("the team knows it")));
}
