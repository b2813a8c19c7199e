//! What a statement bans plainly enough for the guard.

use forge_reading::bans::{self, Ban, Banned};
use forge_reading::clash::{Stance, Statement};

#[track_caller]
fn check(stance: Stance, cases: &[(&str, &str)]) {
    let show = |ban: Ban| {
        let name = match ban.name {
            Banned::Technology(technology) => technology.name().to_owned(),
            Banned::Package(name) => format!("`{name}`"),
        };
        [vec![name], ban.scope].concat().join(" ")
    };
    let read = |statement| bans::read(statement, stance).into_iter().map(show).collect::<Vec<_>>().join(", ");
    let wrong = cases.iter().map(|(statement, wanted)| (statement, wanted, read(statement))).filter(|it| *it.1 != it.2);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn a_plain_ban_is_read_with_its_scope() {
    check(
        Stance::Chosen,
        &[
            ("No Go", "Go"),
            ("No Redis as cache", "Redis"),
            ("不用 Redis 做缓存", "Redis"),
            ("We don't do GraphQL", "GraphQL"),
            ("AWS is a no-go", "AWS"),
            ("Tauri is out of the question", "Tauri"),
            ("Redis for sessions is ruled out", "Redis sessions"),
            ("We switched from Jest to Vitest last week", "Jest"),
            ("Avoid Redis/Memcached", "Redis, Memcached"),
            ("Rejected: Kafka", "Kafka"),
            ("We looked at Kafka but decided against it", "Kafka"),
            ("MongoDB must not be used", "MongoDB"),
            ("No Redis cache", "Redis"),
            ("No Redis as a queue", "Redis queue"),
            ("No Redis (in tests)", "Redis tests"),
            ("In tests, never use Redis", "Redis tests"),
            ("The worker must not import Django", "Django worker"),
            ("We need joins, so no MongoDB", "MongoDB"),
            ("Use Postgres not Mongo", "MongoDB"),
            ("Instead of Jest, use Vitest", "Jest"),
            ("Use Postgres instead of Redis for sessions", "Redis sessions"),
            ("Replace Redis with Postgres for sessions", "Redis sessions"),
            ("Avoid Mongo and use Postgres", "MongoDB"),
            ("No Kafka and no RabbitMQ", "Kafka, RabbitMQ"),
            ("Never add @acme/legacy-ui or the request package", "`@acme/legacy-ui`, `request`"),
            ("Postgres statt MySQL", "MySQL"),
            ("Kafka: no", "Kafka"),
            ("snowflake is definitely out for us", "Snowflake"),
            ("No Redis, because we can cache in memory and only need one store", "Redis"),
            ("No MongoDB; Postgres can do it", "MongoDB"),
            ("No Kafka. We only have one consumer", "Kafka"),
        ],
    );
}

#[test]
fn what_only_denies_something_of_a_technology_bans_nothing() {
    let statements = [
        "No, use Redis",
        "Redis is not banned",
        "Redis is not optional",
        "Redis is out of memory",
        "Don't remove Redis",
        "We do not want to drop Redis",
        "We don't have to use Redis",
        "Don't replace Jest with Vitest",
        "Don't use Redis and Kafka together",
        "Don't use Redis too much",
        "Never import Redis directly",
        "Never write to Redis",
        "No Redis Cluster",
        "No second Redis",
        "No self-hosted Redis",
        "No Redis?",
        "Not everyone uses Docker",
        "It is OK not to use TypeScript",
        "Don't use Redis for that",
        "No Redis for limits",
        "The runner has no Docker",
        "No Redis, but the worker keeps it",
        "No Redis; tests may",
        "No Redis. Keep Redis for the cache",
        "Not only Redis",
        "No Redis because of the cost, except for Celery",
        "No Redis, but in tests",
        "If it can be helped, no Redis",
        "We may drop Redis",
        "Try out Redis",
        "Never stop Redis",
        "Don't forget Redis",
        "We use gRPC over Kafka",
        "Nothing runs without Docker",
        "Kafka is not Redis",
        "Redis has no password",
        "Tests never skip Redis",
        "Redis stays, because we can't use Valkey",
    ];
    check(Stance::Chosen, &statements.map(|statement| (statement, "")));
}

#[test]
fn a_noun_or_a_ground_beside_the_name_is_no_scope() {
    let cases = [
        ("Scrap the DynamoDB idea", "DynamoDB"),
        ("No Stripe SDK", "Stripe"),
        ("Never use Stripe in the client", "Stripe client"),
        ("Ruled out Algolia on price", "Algolia"),
        ("Kafka was vetoed after the review", "Kafka"),
        ("Don't import Django after the fork", ""),
        ("Nobody should be importing logrus", "Logrus"),
        ("Don't touch Redis", ""),
        ("We'd rather not use Redux", "Redux"),
        ("There must be no dependency on OpenSSL", "OpenSSL"),
        ("Postgres only, no MongoDB", "MongoDB"),
        ("No Redis, only in tests", ""),
        ("Node.js only: no axios", ""),
    ];
    check(Stance::Chosen, &cases);
}

#[test]
fn a_category_bans_its_members() {
    let cases = [
        ("Don't add a graph database", "Neo4j, ArangoDB"),
        ("No graph databases such as Neo4j", "ArangoDB, Neo4j"),
        ("No graph database for billing", "Neo4j billing, ArangoDB billing"),
        ("No graph database, we have ArangoDB", "Neo4j"),
        ("No graph databases except Neo4j", ""),
        ("No new ORMs", ""),
        (
            "No CSS-in-JS in docs",
            "styled-components docs, Emotion CSS docs, StyleX docs, `@stitches/react` docs, `jss` docs, `goober` docs, `styled-jsx` docs",
        ),
        ("No heavy ORMs", ""),
        ("No ORM calls in views", ""),
        ("Never bypass the ORM", ""),
        ("We need an ORM", ""),
        ("No Prisma ORM", "Prisma"),
    ];
    check(Stance::Chosen, &cases);
}

#[test]
fn a_criticism_bans_its_subject_in_a_deliberate_rejection() {
    let cases = [
        ("Django is more than we need", "Django"),
        ("Auth0 is far too pricey at our scale", "Auth0"),
        ("Elasticsearch is too hard to operate", "Elasticsearch"),
        ("Neither Mongo nor Cassandra fits our needs", "MongoDB, Cassandra"),
        ("We tried Celery but it didn't work out", "Celery"),
        ("Yup is worse than Zod", "Yup"),
        ("Sequelize has burned us before, never again", "Sequelize"),
        ("Postgres is too slow for geocoding", "PostgreSQL geocoding"),
        ("For geocoding, Postgres doesn't scale", "PostgreSQL geocoding"),
    ];
    check(Stance::Deliberate, &cases);
    check(Stance::RuledOut, &[("Webpack is a nightmare", ""), ("Cypress didn't make the cut", "Cypress")]);
    check(Stance::Chosen, &[("Jest is too slow", ""), ("Formik is unmaintained, don't use it", "Formik")]);
}

#[test]
fn a_criticism_of_something_else_bans_nothing() {
    let statements = [
        "Redis Cluster is too fragile",
        "Upgrading Django is not worth the effort",
        "Redis is not optional",
        "Redis doesn't work",
        "Redis is not a mistake",
        "Redis is too useful",
        "Django is too risky to upgrade",
        "Jest is too slow when coverage is on",
        "Jest is too slow, but we keep it",
        "Webpack is too slow, so no more loaders",
        "Redis is our cache, don't remove it",
        "Is Jest too slow?",
        "Jest is too slow, run it in parallel",
        "Sentry is too expensive, so we self-host it",
        "Postgres has too many tables",
    ];
    check(Stance::Deliberate, &statements.map(|statement| (statement, "")));
}

#[test]
fn a_rejection_may_name_just_the_proposal() {
    let cases = [
        ("Using MongoDB", "MongoDB"),
        ("We will use Postgres", ""),
        ("Switch from Jest to Vitest", ""),
        ("Vitest instead of Jest", ""),
        ("We use Vitest instead of Jest", "Jest"),
    ];
    check(Stance::RuledOut, &cases);
    check(Stance::Withdrawn, &[("We will use MongoDB", "MongoDB"), ("Vitest instead of Jest", ""), ("No Redis", "")]);
}

#[test]
fn what_the_guard_bans_clashes_with_a_later_choice() {
    let choice = Statement::read("Use Redis", Stance::Chosen);
    for (text, stance) in [
        ("We stopped using Redis", Stance::Chosen),
        ("We sunset Redis", Stance::Chosen),
        ("Redis is discontinued", Stance::Chosen),
        ("Redis was voted down", Stance::Chosen),
        ("We chose Valkey over Redis", Stance::Chosen),
        ("Drop Redis in favour of a plain table", Stance::Chosen),
        ("Use a plain table instead of Redis", Stance::Chosen),
        ("Redis is replaced by Valkey", Stance::Chosen),
        ("We need durability, so no Redis", Stance::Chosen),
        ("Avoid Redis/Memcached", Stance::Chosen),
        ("Never import Redis", Stance::Chosen),
        ("Wir nutzen Redis nicht", Stance::Chosen),
        ("Redis is more than we need", Stance::Deliberate),
    ] {
        let is_redis = |ban: &Ban| matches!(ban.name, Banned::Technology(it) if it.name() == "Redis");
        assert!(bans::read(text, stance).iter().any(|ban| is_redis(ban) && ban.scope.is_empty()), "no ban: {text}");
        assert!(choice.clash(&Statement::read(text, stance)).is_some(), "no clash: {text}");
    }
}

#[test]
fn the_code_search_is_told_the_same_names() {
    for text in ["We stopped using moment", "We sunset moment", "Replace moment with a helper function", "Pin moment"] {
        assert_eq!(forge_reading::objects(text), ["moment"], "{text}");
    }
}
