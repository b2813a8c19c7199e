//! A world whose PATH holds only Git and `forge-mcp`, so that this machine's own agents are not found.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Output;

use serde_json::Value;

use crate::world::{FORGE, World, stdout};

pub(crate) struct Installed(pub(crate) World);

impl Deref for Installed {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl Installed {
    /// A repository with no project yet.
    pub(crate) fn new() -> Self {
        let world = World::empty();
        world.git(&["init", "-q"]);
        let git = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|path| path.join("git"))
            .find(|git| git.is_file());
        let bin = world.home.join("bin");
        fs::create_dir(&bin).unwrap();
        symlink(git.unwrap(), bin.join("git")).unwrap();
        symlink(env!("CARGO_BIN_EXE_forge-mcp"), bin.join("forge-mcp")).unwrap();
        Self(world)
    }

    /// Runs `forge` with the words of `line` as its arguments.
    pub(crate) fn run(&self, line: &str) -> Output {
        self.command(FORGE).args(line.split(' ')).env("PATH", self.home.join("bin")).output().unwrap()
    }

    #[track_caller]
    pub(crate) fn must(&self, line: &str) -> String {
        stdout(self.run(line))
    }

    pub(crate) fn report(&self, line: &str) -> Value {
        serde_json::from_slice(&self.run(&format!("{line} --json")).stdout).unwrap()
    }

    pub(crate) fn shown(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.run(line);
        let text =
            format!("exit {}\n{}", status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap());
        self.mask(&text.replace(Path::new(FORGE).parent().unwrap().to_str().unwrap(), "BUILD"))
    }

    /// Every folder, link and file under HOME, less the memory and Git's files other than its exclusions.
    pub(crate) fn tree(&self) -> BTreeMap<String, String> {
        let (mut tree, mut pending) = (BTreeMap::new(), vec![self.home.clone(), self.path(".git/info/exclude")]);
        while let Some(path) = pending.pop() {
            let Ok(found) = path.symlink_metadata() else { continue };
            let content = if found.is_dir() {
                let children = fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path());
                pending.extend(children.filter(|child| !child.ends_with(".git") && !child.ends_with(".forge")));
                "a folder".to_owned()
            } else if found.is_symlink() {
                format!("a link to {:?}", path.read_link().unwrap())
            } else {
                format!("{:?} {}", found.permissions(), fs::read(&path).unwrap().escape_ascii())
            };
            tree.insert(path.strip_prefix(&self.home).unwrap().display().to_string(), content);
        }
        tree
    }
}
