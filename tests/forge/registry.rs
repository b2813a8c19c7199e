//! The list of the user's projects.

use std::fs;

use forge_store::{Home, Project};
use serde_json::json;

use crate::world::{FORGE, World, column};

const LIST: &str = "../.forge/projects.json";

#[test]
fn parallel_inits_are_each_listed_once() {
    let world = World::empty();
    let folders: Vec<World> = (0..12).map(|number| world.at(&format!("../p{}", number / 2))).collect();
    std::thread::scope(|scope| {
        for folder in &folders {
            scope.spawn(|| folder.ok(&["init"]));
        }
    });
    world.call("forge_init", json!({}));
    let mut roots = column(&world.read_json(LIST)["projects"], "root");
    roots.sort();
    assert_eq!(world.mask(&roots.join(" ")), "~/p0 ~/p1 ~/p2 ~/p3 ~/p4 ~/p5 ~/project");
}

#[test]
fn init_works_when_the_list_cannot_be_written() {
    let world = World::empty();
    world.write("../a-file", "");
    let output = world.command(FORGE).arg("init").env("FORGE_HOME", world.path("../a-file/forge")).output().unwrap();
    assert!(output.status.success() && String::from_utf8(output.stderr).unwrap().starts_with("warning: cannot"));

    for content in ["{", r#"{"version": 2, "projects": {}}"#] {
        world.write(LIST, content);
        assert!(world.show(&["init"]).starts_with("exit 0") && world.show(&["init"]).contains("projects.json"));
        assert_eq!(world.read(LIST), content);
    }
}

#[test]
fn hooks_act_in_the_users_projects_and_their_worktrees_but_not_in_a_mere_clone() {
    let world = World::repository();
    world.git(&["worktree", "add", "-q", "../second"]);
    world.git(&["clone", "-q", ".", "../clone"]);
    let home = Home::new(Some(world.home.clone()), None);
    let may_act = |folder| Project::require(&world.home.join(folder), &home).unwrap().allows_hooks(&home);
    assert_eq!(["project", "second", "clone"].map(may_act), [true, true, false]);

    world.at("../clone").ok(&["setup", "--client", "claude-code"]);
    fs::rename(world.path("../clone"), world.path("../moved")).unwrap();
    assert!(may_act("moved"));
}
