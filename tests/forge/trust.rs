//! Forge gets quieter when it was wrong. Each turn here is a process of its own.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::World;

const JOBS: [(&str, &str, &str); 8] = [
    ("Firebase", "Firestore", "the chat"),
    ("AWS", "DynamoDB", "the sessions"),
    ("Angular", "Angular", "the admin"),
    ("Kafka", "Kafka", "the events"),
    ("Stripe", "Stripe", "the payments"),
    ("Jenkins", "Jenkins", "the builds"),
    ("Redis", "Redis", "the cache"),
    ("Sentry", "Sentry", "the errors"),
];

/// Brings back each of eight rejected choices, and closes its tension with `flags`. Returns the notices shown.
fn clash_and_close(world: &World, flags: &[&str]) -> Vec<usize> {
    let clash = |(rejected, returning, job): (&str, &str, &str)| {
        world.add(&format!("No {rejected}"), &["--kind", "rejection"]);
        let turn = world.json(&["turn", &format!("Final decision: we use {returning} for {job}.")]);
        world.ok(&[&["resolve", turn["tensions"][0]["id"].as_str().unwrap()], flags].concat());
        turn["notices"].as_array().unwrap().len()
    };
    JOBS.map(clash).into()
}

#[test]
fn dismissed_tensions_make_later_ones_quiet() {
    assert_eq!(clash_and_close(&World::project(), &[]), [1; 8]);
    let world = World::project();
    assert_eq!(clash_and_close(&world, &["--dismiss"]), [1, 1, 0, 0, 0, 0, 0, 0]);
    assert_snapshot!(world.show(&["trust"]).split_once("Tensions").unwrap().1, @"
    : 0 resolved, 8 dismissed
      Accuracy                    0.31    (starts at 0.80)
      Priority of a new one       low     (starts at high)
      Notices a conversation      2       (starts at 5)
    The last 60 verdicts count.

    Latest conversation: 8 turns, 0 corrections, 2 notices shown, 6 held back, in flow
      turn 1: [high] escalation ten_ID, tension-dismissed
      turn 2: [high] escalation ten_ID, tension-dismissed
    ");
}

#[test]
fn dismissed_captures_raise_the_thresholds_and_confirmed_ones_lower_them() {
    let unsure = [
        "redis for the cache then",
        "keep the api versioned",
        "no more jquery",
        "tabs, not spaces",
        "dates in utc please",
        "the admin stays on django",
        "let's do magic links",
        "we deploy on fridays",
        "use pnpm",
        "logs as json",
        "skip the mobile app",
        "prices include vat",
        "I prefer small commits",
        "stick to the standard library",
        "don't add dependencies",
        "english only for now",
    ];
    let loudness = |world: &World| -> usize {
        let weight = |record: &Value| if record["state"] == "recorded" { 2 } else { 1 };
        let turn = |text: &&str| {
            world.json(&["turn", text, "--dry-run"])["records"].as_array().unwrap().iter().map(weight).sum::<usize>()
        };
        unsure.iter().map(turn).sum()
    };
    let threshold = |world: &World| world.json(&["trust"])["captures"]["recordThreshold"].as_f64().unwrap();
    let judge = |world: &World, hedge: &str, verb: &str| {
        for (_, choice, job) in JOBS {
            let turn = world.json(&["turn", &format!("{hedge} use {choice} for {job}.")]);
            world.ok(&[verb, turn["records"][0]["id"].as_str().unwrap()]);
        }
    };
    let (fresh, doubted, trusted) = (World::project(), World::project(), World::project());
    judge(&doubted, "Final decision: we", "retire");
    judge(&trusted, "I think we should probably", "approve");
    assert_eq!(doubted.json(&["trust"])["captures"]["dismissed"], json!(8));
    assert!(threshold(&trusted) < threshold(&fresh) && threshold(&fresh) < threshold(&doubted));
    assert!(loudness(&doubted) < loudness(&fresh));
}

#[test]
fn a_dismissed_candidate_does_not_come_back() {
    let world = World::project();
    let observe = || {
        world
            .serve()
            .text("forge_process_turn", json!({"text": "We will use Stripe for all payments.", "speaker": "system"}))
    };
    assert!(observe().contains("candidate") && observe().contains("candidate"));
    assert_eq!(world.json(&["review"])["items"].as_array().unwrap().len(), 1);
    world.ok(&["retire", "Stripe"]);
    assert!(!observe().contains("candidate"));
    assert_eq!(world.ok(&["review"]), "Nothing to review\n");
}
