use std::fs;

use crate::world::World;

fn with_input() -> World {
    let world = World::empty();
    world.write_all(&[("in/a.md", "One."), ("in/b.md", "Two."), ("in/c.md", "Three.")]);
    world
}

#[test]
fn importing_again_changes_only_what_changed_and_keeps_the_bundles_history() {
    let world = with_input();
    world.import(&[]);
    let bundle = world.at("out");
    bundle.git(&["init", "-q"]);
    bundle.commit();
    fs::File::options().write(true).open(world.path("in/a.md")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    world.write("in/b.md", "Changed.");
    fs::remove_file(world.path("in/c.md")).unwrap();
    assert_eq!(world.import(&["--force"])["unchangedCount"], 1);
    assert_eq!(bundle.git(&["status", "--porcelain"]), " M b.md\n D c.md\n M index.md\n");
    assert_eq!(fs::read_dir(&world.directory).unwrap().count(), 2);
}

#[test]
fn two_imports_of_one_source_are_the_same() {
    let world = with_input();
    world.import(&[]);
    world.ok(&["docs", "import", world.path("in").to_str().unwrap(), "--out", "in/inside"]);
    world.ok(&["docs", "import", "in", "--out", "in/inside", "--force"]);
    assert_eq!(world.git(&["diff", "--no-index", "out", "in/inside"]), "");
}

#[test]
fn what_matters_is_never_replaced() {
    let world = with_input();
    world.ok(&["init"]);
    world.write_all(&[("full/keep.txt", ""), ("../.okfy/sources/x", "")]);
    let refusal = |out: &str, more: &[&str]| world.show(&[&["docs", "import", "in", "--out", out], more].concat());
    assert!(refusal("full", &[]).contains("`full` is not empty"));
    assert!(refusal("in/a.md", &["--force"]).contains("is not a folder"));
    for (out, reason) in [
        (".", "is the working directory"),
        ("in/", "is the input"),
        ("absent/../in", "is the input"),
        ("..", "is the home directory"),
        ("../.okfy", "is the folder of documentation sources"),
        (".forge", "is the project's memory"),
    ] {
        assert!(refusal(out, &["--force"]).contains(reason), "{}", refusal(out, &["--force"]));
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("full", world.path("link")).unwrap();
        assert!(refusal("link/", &["--force"]).contains("symbolic link"));
    }
    assert!(world.path("full/keep.txt").exists());
    assert!(refusal("in", &["--force", "--dangerously-allow-unsafe-output"]).starts_with("exit 0"));
    assert!(world.path("in/index.md").exists());
}

#[test]
fn a_failed_import_leaves_the_old_bundle() {
    let world = with_input();
    world.import(&[]);
    let before = world.read("out/index.md");
    assert!(!world.forge(&["docs", "import", "in", "--out", "out", "--force", "--exclude", "*"]).status.success());
    assert_eq!(world.read("out/index.md"), before);
}

#[test]
fn an_import_killed_during_the_swap_is_put_right_by_the_next() {
    let world = with_input();
    world.import(&[]);
    world.write(".out.forge-tmp/new/half.md", "");
    fs::rename(world.path("out"), world.path(".out.forge-tmp/old")).unwrap();
    assert_eq!(world.import(&["--force"])["unchangedCount"], 3);
    assert!(!world.path("out/half.md").exists() && !world.path(".out.forge-tmp").exists());
}

#[test]
fn a_second_import_to_the_same_folder_is_refused() {
    let world = with_input();
    world.write(".out.forge-tmp/lock", "");
    let lock = fs::File::open(world.path(".out.forge-tmp/lock")).unwrap();
    lock.lock().unwrap();
    assert!(world.show(&["docs", "import", "in", "--out", "out"]).contains("another process is writing"));
}
