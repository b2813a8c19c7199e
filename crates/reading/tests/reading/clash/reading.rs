//! What one statement is taken to say.

use forge_language::technology::Technology;

use crate::clash::read;

#[track_caller]
fn check(text: &str, chosen: &str, ruled_out: &str) {
    let names = |found: Vec<Technology>| found.into_iter().map(Technology::name).collect::<Vec<_>>().join(" ");
    let statement = read(text);
    assert_eq!([names(statement.chosen()), names(statement.ruled_out())], [chosen, ruled_out], "{text}");
}

#[test]
fn technologies_are_chosen_or_ruled_out() {
    check("Use Redis because Memcached loses data", "Redis", "");
    check("No, use Redis", "Redis", "");
    check("No Kafka, NATS or RabbitMQ", "", "Kafka NATS RabbitMQ");
    check("We stopped using Redis", "", "Redis");
    check("We sunset Redis", "", "Redis");
    check("Redis must not be used", "", "Redis");
    check("We looked at Kafka and ruled it out", "", "Kafka");
}

#[test]
fn a_correction_chooses_one_and_rules_out_the_other() {
    check("no, we use uv here, stop using pip", "uv", "pip");
    check("Use pnpm, not npm", "pnpm", "npm");
    check("Install with npm and never `yarn`", "npm", "Yarn");
    check("No AWS, only S3", "Amazon S3", "AWS");
    check("Use Postgres instead of Mongo", "PostgreSQL", "MongoDB");
    check("Move from Heroku to Fly.io", "Fly.io", "Heroku");
    check("Switch from Redis back to Valkey", "Valkey", "Redis");
    check("Drop Redis for Valkey", "Valkey", "Redis");
    check("Redis is replaced by Valkey", "Valkey", "Redis");
    check("Wir nehmen Vue statt React", "Vue", "React");
    check("不用 MySQL，用 PostgreSQL", "PostgreSQL", "MySQL");
    check("把 MySQL 换成 PostgreSQL", "PostgreSQL", "MySQL");
}

#[test]
fn a_statement_overrules_the_stance_that_it_was_given() {
    check("!Kafka", "", "Kafka");
    check("!Use Redis", "", "Redis");
    check("!Move from Redis to Valkey", "Valkey", "Redis");
    check("!no, we use uv here, stop using pip", "uv", "pip");
}

#[test]
fn a_ban_of_something_else_bans_no_technology() {
    for text in [
        "Never run git push --force",
        "Do not use any in TypeScript",
        "Never use `git rebase` on shared branches",
        "No TypeScript enums",
        "No Python 2",
        "Never use Docker as root",
        "Don't edit files under .github/",
        "Never skip ESLint",
        "Kafka is not ruled out",
        "Redis is not optional",
        "You don't have to use Docker",
        "The runner has no Docker",
    ] {
        check(text, "", "");
        check(&format!("!{text}"), "", "");
    }
}

#[test]
fn a_statement_is_negative_if_it_denies_and_chooses_nothing() {
    assert!(["No invoices by post", "!Invoices by post", "Drop Redis"].iter().all(|text| read(text).is_negative()));
    assert!(!["Keep invoices", "Use pnpm, not npm", "No more than 5 MB"].iter().any(|text| read(text).is_negative()));
}
