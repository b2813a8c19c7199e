//! Setting up the merge driver in the local Git configuration, where teammates without Forge never see it.

use std::io::Write;
use std::path::Path;

use crate::error::Result;
use crate::git::Repository;
use crate::layout::Layout;
use crate::project::Project;
use crate::scope::Scope;

impl Repository {
    /// Does nothing, and runs no program, once it is set up.
    pub(crate) fn set_up_merge_driver(&self, program: &Path, layout: &Layout) -> Result<()> {
        let read = |path: &Path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
        let config = self.common_directory().join("config");
        if !read(&config).contains("[merge \"forge\"]") {
            let set =
                || self.run(&["config", "--file", &config.to_string_lossy(), "merge.forge.driver", &driver(program)]);
            // Another worktree may be doing the same, and holds Git's lock on the file.
            set().or_else(|_| set())?;
        }

        let attributes = self.common_directory().join("info/attributes");
        let present = read(&attributes);
        let shared = layout.folders.iter().filter(|folder| Scope::of(folder.name) == Scope::Team);
        let records = shared.map(|folder| format!("{}/**/*.{}", folder.name, folder.extension));
        let paths = layout.files.iter().map(|file| file.name.to_owned()).chain(records);
        let patterns = paths.map(|path| format!("**/{} ", Project::display(&path)));
        let missing: String =
            patterns.filter(|pattern| !present.contains(pattern)).map(|pattern| pattern + "merge=forge\n").collect();
        if !missing.is_empty() {
            fs_err::create_dir_all(self.common_directory().join("info"))?;
            let separator = if present.is_empty() || present.ends_with('\n') { "" } else { "\n" };
            let mut file = fs_err::OpenOptions::new().create(true).append(true).open(attributes)?;
            file.write_all(format!("{separator}{missing}").as_bytes())?;
        }
        Ok(())
    }
}

/// Tries the program that set it up, then the one on `PATH`. If neither merges, Git's own merge leaves conflict
/// markers: a driver that merely fails would leave our side alone in the file, looking merged.
fn driver(program: &Path) -> String {
    let path = program.to_string_lossy();
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.into_owned() };
    let quoted = path.replace('\'', r"'\''").replace('%', "%%");
    format!(
        "f='{quoted}'; test -x \"$f\" || f=forge-mcp; \"$f\" merge --driver %O %A %B %P \
         || git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    )
}
