//! What one statement is taken to say.

use forge_language::technology::Technology;

use crate::read;

#[test]
fn technologies_are_chosen_or_ruled_out() {
    let names = |found: Vec<Technology>| found.into_iter().map(Technology::name).collect::<Vec<_>>().join(" ");
    for (text, chosen, ruled_out) in [
        ("Use Postgres instead of Mongo", "PostgreSQL", "MongoDB"),
        ("Move from Heroku to Fly.io", "Fly.io", "Heroku"),
        ("No Kafka or RabbitMQ", "", "Kafka RabbitMQ"),
        ("Use Redis because Memcached loses data", "Redis", ""),
        ("!Kafka", "", "Kafka"),
        ("!Use Redis", "", "Redis"),
        ("!Move from Redis to Valkey", "Valkey", "Redis"),
        ("Switch from Redis back to Valkey", "Valkey", "Redis"),
        ("Wir nehmen Vue statt React", "Vue", "React"),
        ("不用 MySQL，用 PostgreSQL", "PostgreSQL", "MySQL"),
    ] {
        let statement = read(text);
        assert_eq!([names(statement.chosen()), names(statement.ruled_out())], [chosen, ruled_out], "{text}");
    }
}

#[test]
fn words_and_numbers_are_kept_apart() {
    let statement = read("Keep the invoices in Postgres for 7 years");
    assert_eq!(statement.words(), ["keep", "invoic"]);
    assert_eq!(statement.numbers(), [7.0]);
    assert!(!statement.is_negative() && read("No invoices by post").is_negative());
}
