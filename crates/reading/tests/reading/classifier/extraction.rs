use forge_reading::classifier::read_statement;

use crate::classifier::{check, only};

#[test]
fn a_statement_is_a_span_of_the_turn() {
    let rows = [
        ("ok so we're going with Valkey for the cache", "we're going with Valkey for the cache"),
        ("final decision: the backend is Django, end of story", "the backend is Django"),
        ("I think we should probably use CouchDB", "I think we should probably use CouchDB"),
        ("We're going with Scaleway for hosting. Probably.", "We're going with Scaleway for hosting. Probably"),
        ("Final decision for this project: we use MariaDB", "we use MariaDB"),
        ("**All uploads must be scanned.**", "All uploads must be scanned"),
        ("**All uploads** must be   scanned.", "**All uploads** must be scanned"),
        ("Couchbase is too heavy, we're not using it.", "Couchbase is too heavy, we're not using it"),
        ("Remember that the archive bucket is read-only", "the archive bucket is read-only"),
        ("übrigens, wir nehmen Keycloak für den Login", "wir nehmen Keycloak für den Login"),
        ("对了，缓存我们统一用 Valkey。", "缓存我们统一用 Valkey"),
    ];
    check(&rows, |(text, statement)| (only(text, None).statement, statement.to_owned()));
}

#[test]
fn a_long_statement_is_cut_and_left_as_a_candidate() {
    let finding = only(&format!("All exports must always include {}.", "the customer number and ".repeat(20)), None);
    assert!(finding.statement.chars().count() <= 300 && finding.statement.ends_with('…') && !finding.is_clear);
}

#[test]
fn a_reason_is_taken_apart() {
    let rows = [
        ("We're going with MariaDB because the team knows it.", Some("the team knows it")),
        ("We're going with MariaDB, since refunds need transactions.", Some("refunds need transactions")),
        (
            "We're going with Fly for hosting because Heroku, which we used before, got too expensive.",
            Some("Heroku, which we used before, got too expensive"),
        ),
        (
            "We're going with MariaDB because Oracle, our old vendor, raised prices.",
            Some("Oracle, our old vendor, raised prices"),
        ),
        ("We dropped Heroku because of the price, which doubled, so we use Scaleway.", None),
        ("We're going with MariaDB because it is fast, which we need, except for search.", None),
        ("Because of the licence, we've ruled out MongoDB.", Some("the licence")),
        ("We're going with Scaleway for hosting. It's much cheaper.", Some("It's much cheaper")),
        ("We're going with Scaleway for hosting. Update the docs.", None),
        ("We have standardised on MariaDB since 2019.", None),
        ("Wir nehmen MariaDB, weil das Team es kennt.", Some("das Team es kennt")),
        ("数据库定了用 MariaDB，因为团队熟悉。", Some("团队熟悉")),
    ];
    check(&rows, |(text, reason)| (only(text, None).reason, reason.map(str::to_owned)));
}

#[test]
fn options_and_what_is_replaced_are_named() {
    let rows: [(&str, &[&str], Option<&str>); 5] = [
        ("Still undecided between Scaleway and Hetzner for hosting", &["Scaleway", "Hetzner"], None),
        ("Open question: Svelte, Vue or React for the frontend?", &["Svelte", "Vue", "React"], None),
        ("We're switching from Mailgun to Postmark for all email.", &[], Some("Mailgun")),
        ("Correction: our database is MariaDB, not MySQL.", &["MySQL"], Some("MySQL")),
        ("更正一下，缓存从 Redis 换成 Valkey", &[], Some("Redis")),
    ];
    check(&rows, |(text, options, replaces)| {
        let finding = only(text, None);
        ((finding.options.join("|"), finding.replaces), (options.join("|"), replaces.map(str::to_owned)))
    });
}

#[test]
fn a_correction_gives_up_what_the_reader_rules_out() {
    assert_eq!(only("Correction: we sunset Redis, the cache is Valkey now.", None).replaces.as_deref(), Some("Redis"));
}

#[test]
fn a_statement_has_a_category() {
    let rows = [
        ("We use Stripe for billing", "technical"),
        ("Pricing is per seat", "business"),
        ("Our target market is dental clinics", "market"),
        ("The logo is green", "brand"),
        ("Hosting must cost under $50 a month", "financial"),
        ("All storage must comply with GDPR", "regulatory"),
        ("We must launch by March", "timeline"),
        ("Every pull request must have two reviews", "operational"),
    ];
    check(&rows, |(text, category)| (read_statement(text).category, category));
}

#[test]
fn soft_rules_and_deferred_rejections_are_marked() {
    assert!(read_statement("Functions must stay short where possible").is_soft);
    assert!(!read_statement("Functions must stay short").is_soft);
    let finding = read_statement("We won't use Kubernetes until we have ten services");
    assert_eq!((finding.is_deferred, finding.revival_condition.as_deref()), (true, Some("we have ten services")));
    assert!(!read_statement("We won't use Kubernetes").is_deferred);
}
