//! The index over real files.

mod statements;
mod updates;

use forge_code::{Effort, Index, Summary};
use forge_store::{Home, Project};

struct Scratch {
    _folder: tempfile::TempDir,
    project: Project,
}

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { project: Project::create(folder.path(), &Home::default()).unwrap(), _folder: folder }
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.project.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn update(&self) -> Summary {
        Index::update(&self.project, Effort::default()).unwrap().1
    }

    /// The files of the matches in the index as it stands.
    fn found(&self, query: &str) -> Vec<String> {
        Index::open(&self.project).unwrap().search(query, 20).unwrap().0.into_iter().map(|found| found.file).collect()
    }
}
