//! Searching an installed package's docs, for the first time and again.

use crate::decisions::PARTS;
use crate::harness::{Project, Report, against_node};

/// Half in pages, and half in declarations. No two sections are alike.
fn install(project: &Project) {
    let root = project.path("node_modules/kit");
    std::fs::create_dir_all(root.join("docs")).unwrap();
    let prose = |number: usize| {
        let part = |step: usize| PARTS[(number * step + number / 7) % PARTS.len()];
        let sentence = |step| {
            format!("The option limit{} tells {} how long to wait for {}. ", number + step, part(step), part(step + 9))
        };
        (1..5).map(sentence).collect::<String>()
    };
    let mut bytes = 0;
    for file in 0.. {
        let numbers = || file * 40..(file + 1) * 40;
        let page: String = numbers().map(|it| format!("## Setting {it}\n\n{}\n\n", prose(it))).collect();
        let types: String = numbers()
            .map(|it| format!("/** {} */\nexport function set{it}(ms: number): void;\n", prose(it + 1)))
            .collect();
        bytes += page.len() + types.len();
        std::fs::write(root.join(format!("docs/{file}.md")), page).unwrap();
        std::fs::write(root.join(format!("{file}.d.ts")), types).unwrap();
        if bytes >= 1_000_000 {
            break;
        }
    }
}

pub(crate) fn run(report: &mut Report) {
    let project = Project::new();
    install(&project);
    let release = |version: usize| {
        std::fs::write(project.path("node_modules/kit/package.json"), format!(r#"{{"version": "{version}.0.0"}}"#))
            .unwrap();
    };
    let search =
        || assert!(project.forge(&["recall", "how long to wait for limit77", "--package", "kit"]).contains("kit@"));
    let first = against_node(&project, |round| (release(round), search()));
    let later = against_node(&project, |_| search());
    report.beside_node("the first search of a package with 1 MB of docs", first, 10.0, 10.0);
    report.beside_node("  a later one", later, 0.5, 0.5);
}
