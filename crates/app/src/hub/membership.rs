//! Who is in the hub.

use std::path::Path;

use forge_base::Problem;
use forge_hub::{Access, Hub, Imported, Member, Members, Note, OldStore, Origin, Page, Task, Via, Workspace};
use forge_store::{Config, Project};
use serde::Serialize;

use crate::Context;

/// The project at hand, if it has joined.
pub fn member(context: &Context) -> Result<Option<Member>, Problem> {
    let Ok(Some(project)) = Project::discover(&context.directory, &context.home) else { return Ok(None) };
    Ok(Members::read(&context.home)?.of(&project, &context.directory).cloned())
}

/// The origin of what a command sends from here.
pub fn origin(context: &Context) -> Result<Origin, Problem> {
    Ok(Origin { via: Via::Command, project: member(context)?.map(|member| member.name) })
}

/// The workspace that was named, or else this project's.
pub fn named_or_own(context: &Context, name: Option<String>) -> Result<String, Problem> {
    name.or(origin(context)?.project).ok_or_else(|| {
        Problem::new("this is not a project that has joined the hub")
            .with_hint("name a workspace, or run `forge hub join`")
    })
}

#[derive(Serialize)]
pub struct Joined {
    pub name: String,
    pub shares_memory: bool,
    #[serde(skip)]
    pub is_new: bool,
}

/// Makes the project a workspace. What is not given stays as it was.
pub fn join(
    context: &Context,
    name: Option<String>,
    description: Option<&str>,
    shares_memory: Option<bool>,
) -> Result<Joined, Problem> {
    let store = context.store()?;
    let project = store.project();
    let here = context.directory.strip_prefix(project.root()).unwrap_or(Path::new(""));
    let above = member(context)?;
    // A new name in a subfolder is meant for that, if it is a package or if the folder above it has its own.
    let is_own = name.as_ref().is_some_and(|name| match &above {
        Some(above) => above.name != *name,
        None => forge_docs::packages::has_manifest(&context.directory),
    });
    let part = if is_own { here.to_owned() } else { above.as_ref().map(|it| it.folder.clone()).unwrap_or_default() };
    let earlier = above.filter(|above| above.folder == part).map(|member| member.name);
    let is_new = earlier.is_none();
    let folder = || project.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = name.or(earlier).or_else(|| Config::read(project).name).unwrap_or_else(folder);
    let member = Hub::open(&context.home)?
        .transact(Access::Write, |hub| hub.join(&context.home, project, &part, &name, description, shares_memory))?;
    Ok(Joined { name, shares_memory: member.shares_memory, is_new })
}

#[derive(Serialize)]
pub struct Left {
    pub name: String,
    pub closed_tasks: usize,
}

/// Takes a workspace, by default the project's, out of the hub.
pub fn leave(context: &Context, name: Option<String>) -> Result<Left, Problem> {
    let name = named_or_own(context, name)?;
    let origin = origin(context)?;
    let hub = Hub::open(&context.home)?;
    Ok(Left { closed_tasks: hub.transact(Access::Write, |hub| hub.leave(&context.home, &name, &origin))?, name })
}

/// Leaves the hub if the project has joined, and returns its name there.
pub fn withdraw(context: &Context, dry_run: bool) -> Result<Option<String>, Problem> {
    let name = member(context)?.map(|member| member.name);
    if name.is_some() && !dry_run {
        leave(context, None)?;
    }
    Ok(name)
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub workspace: Workspace,
    pub joined: bool,
    pub shares_memory: bool,
    pub pending: Page<Task>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Page<Note>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<Page<Task>>,
}

/// Every workspace with its open questions, or only the one that is named, with its notes and what it asked too.
pub fn list(context: &Context, name: Option<&str>) -> Result<Vec<Listed>, Problem> {
    let members = Members::read(&context.home)?;
    let listed = Hub::open(&context.home)?.transact(Access::Read, |hub| {
        let workspaces = name.map_or_else(|| hub.all_workspaces(), |name| Ok(vec![hub.workspace(name)?]))?;
        let list = |workspace: Workspace| {
            let member = members.named(&workspace.name);
            Ok(Listed {
                joined: member.is_some(),
                shares_memory: member.is_some_and(|member| member.shares_memory),
                pending: hub.pending(&workspace, 0)?,
                notes: name.map(|_| hub.recent_notes(&workspace)).transpose()?,
                asked: name.map(|name| hub.asked(name, None, 0)).transpose()?,
                workspace,
            })
        };
        workspaces.into_iter().map(list).collect()
    });
    Ok(listed?)
}

/// Adds what is new in workspace-hub's `store.json`.
pub fn import(context: &Context, file: &Path) -> Result<Imported, Problem> {
    let old = OldStore::read(&context.directory.join(file))?;
    Ok(Hub::open(&context.home)?.transact(Access::Write, |hub| hub.import(&old))?)
}
