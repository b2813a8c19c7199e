//! One search from a new process, beside qmd's word search and the least that it can cost: `sqlite3` with FTS5.

use std::fmt::Write;

use super::contenders::{Contender, Fact, installed};
use crate::harness::{Report, cpu_in_turn};

const RECORDS: usize = 10_000;
const QMD: &str = "benches/qmd/node_modules/@tobilu/qmd/dist/cli/qmd.js";
/// qmd needs a newer Node than the other peers get.
const NODE: &str = "target/ci/node22/bin/node";

pub(super) fn run(report: &mut Report) {
    let [notes, decisions] = [Contender::ForgeNotes, Contender::ForgeDecisions].map(|it| (it, it.filled(RECORDS)));
    let others = crate::harness::Project::new();
    let mut sql = "BEGIN; CREATE VIRTUAL TABLE facts USING fts5(text);".to_owned();
    std::fs::create_dir(others.path("notes")).unwrap();
    for fact in (0..RECORDS).map(Fact) {
        let _ = writeln!(sql, "INSERT INTO facts VALUES ('{}');", fact.text());
        std::fs::write(others.path(&format!("notes/{}.md", fact.0)), fact.text()).unwrap();
    }
    std::fs::write(others.path("facts.sql"), sql + "COMMIT;").unwrap();
    others.run("sqlite3", &["facts.db", ".read facts.sql"]);
    let (node, qmd) = (installed(NODE), installed(QMD));
    others.run(&node, &[&qmd, "collection", "add", "notes"]);

    let by_sqlite = |fact: Fact| {
        let query = format!("SELECT text FROM facts('{}') ORDER BY rank LIMIT 10", fact.word());
        others.run("sqlite3", &["facts.db", &query]).contains(&fact.text())
    };
    let by_qmd = |fact: Fact| others.run(&node, &[&qmd, "search", &fact.word(), "--json"]).contains(&fact.text());
    let [by_notes, by_decisions] =
        [&notes, &decisions].map(|(it, project)| move |fact| it.finds(&mut it.serve(project), fact));
    let searches: [(usize, &dyn Fn(Fact) -> bool); 4] =
        [(100, &by_sqlite), (2, &by_qmd), (20, &by_notes), (20, &by_decisions)];
    let searches = searches.map(|(runs, search)| (runs, move |run: usize| assert!(search(Fact(run * 97)))));
    let [sqlite, qmd, notes, decisions] = cpu_in_turn(searches.each_ref().map(|(runs, search)| (*runs, search as _)));
    report.note("CPU from spawn to first result, 10,000 records: `sqlite3`", sqlite, "ms");
    report.note("  qmd's word search", qmd, "ms");
    for (name, time, held) in [("notes", notes, 10.0), ("decisions", decisions, 28.0)] {
        report.note(&format!("  Forge's server, {name}"), time, "ms");
        report.goal("    as a multiple of `sqlite3`", time / sqlite, 1.5, held);
    }
}
