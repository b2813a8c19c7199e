//! The hub: its tools, its commands, its hooks and its HTTP server.

mod belonging;
mod client;
mod commands;
mod delivery;
mod http;
mod tools;

use crate::world::World;

/// The projects `web` and `api` of one user, both joined.
fn joined() -> (World, World) {
    let world = World::empty();
    let [web, api] = ["../web", "../api"].map(|path| world.at(path));
    for project in [&web, &api] {
        project.ok(&["init"]);
        project.ok(&["hub", "join"]);
    }
    (web, api)
}

/// With times and the ids of tasks masked.
fn masked(world: &World, text: &str) -> String {
    let id = regex_lite::Regex::new(r"\b[0-9a-f]{8}(-[0-9a-f-]{27})?\b").unwrap();
    id.replace_all(&world.mask(text), "ID").into_owned()
}

/// The id in the result of `post_task`.
fn task_id(posted: &str) -> &str {
    posted.split(' ').nth(2).unwrap()
}
