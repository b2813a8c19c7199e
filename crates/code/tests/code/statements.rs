use forge_code::Index;

use crate::Scratch;

#[test]
fn statements_find_their_code_and_records_keep_nothing_unrelated() {
    let (mut wanted, mut missed, mut unwanted, mut kept) = (0, Vec::new(), Vec::new(), Vec::new());
    for project in include_str!("statements.txt").replace('\r', "").split("\n=== ").skip(1) {
        let (scratch, mut parts) = (Scratch::new(), project.split("\n--- "));
        let questions = parts.next().unwrap();
        parts
            .map(|file| file.split_once('\n').unwrap())
            .for_each(|(path, text)| scratch.write(path, format!("{text}\n")));
        assert_eq!(scratch.update().skipped, []);
        for question in questions.split("\n? ").skip(1) {
            let [statement, plus, minus] = question.lines().collect::<Vec<_>>()[..] else { panic!("{question}") };
            let (found, related) =
                (scratch.found(statement), Index::open(&scratch.project).unwrap().related(statement).unwrap());
            let (paths, case) = (
                |line: &str| line.split(' ').skip(1).map(str::to_owned).collect::<Vec<_>>(),
                |path| format!("{statement}: {path}"),
            );
            wanted += paths(plus).len();
            missed.extend(paths(plus).into_iter().filter(|path| !found.contains(path)).map(case));
            unwanted.extend(paths(minus).into_iter().filter(|path| found.contains(path)).map(case));
            kept.extend(
                related.into_iter().map(|found| found.file).filter(|path| paths(minus).contains(path)).map(case),
            );
        }
    }
    assert!(wanted > 60);
    assert!(
        missed.is_empty() && unwanted.is_empty() && kept.is_empty(),
        "of {wanted}, missed {missed:#?}, unwanted {unwanted:#?}, kept {kept:#?}"
    );
}
