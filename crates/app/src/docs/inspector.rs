//! The Inspector, by itself or in a packet with a client's setup and proof that the docs answer.

use std::io;
use std::path::{Path, PathBuf};

use forge_agents::Client;
use forge_base::{Problem, files, paths};
use forge_docs::crawl::{Serving, Sources};
use forge_docs::inspector::{Inspection, Proof};
use forge_html::fenced;
use serde::Serialize;
use serde_json::json;

use super::bundles::OutputFolder;
use super::setup::{Served, Setup};
use super::targets::{Targets, open};
use crate::{Context, Launcher};

pub const INSPECTOR_FILE: &str = "okfy-inspector.html";
const SETUP_FILE: &str = "okfy-setup.md";
const PROOF_FILE: &str = "okfy-proof.json";

pub struct Activation {
    pub targets: Targets,
    pub client: Option<Client>,
    pub launcher: Launcher,
    /// What to search for, instead of the first concept's title.
    pub task: Option<String>,
    pub out: OutputFolder,
}

#[derive(Serialize)]
pub struct Packet {
    #[serde(flatten)]
    pub setup: Setup,
    pub files: [PacketFile; 3],
    #[serde(skip)]
    pub status: &'static str,
    #[serde(skip)]
    pub proof: Proof,
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PacketFile {
    label: &'static str,
    pub file_name: &'static str,
    path: String,
}

/// Reads every page and, given a `file`, writes the Inspector there.
pub fn map(context: &Context, targets: &Targets, file: Option<&Path>) -> Result<(Inspection, Vec<Problem>), Problem> {
    let (library, mut warnings) = open(context, targets, &Serving::default())?;
    let inspection = Inspection::of(&library, (context.options.clock)());
    if let Some(file) = file {
        let target = paths::real_path(&context.directory.join(file));
        let docs = library.sources().iter().find(|source| target.starts_with(paths::real_path(&source.folder)));
        if let Some(docs) = docs.filter(|_| !is_free_for_inspector(&target)) {
            let message = format!("`{}` would be a page of `{}`", file.display(), docs.name);
            return Err(Problem::new(message).with_hint("give `--out` a new `.html` file, or one outside the docs"));
        }
        write(&context.directory.join(file), &inspection.html(None)).map_err(|error| {
            Problem::new(format!("cannot write `{}`: {error}", file.display()))
                .with_hint("`--out` takes the name of a file, such as `docs.html`")
        })?;
        warnings.extend(inspection.faults());
    }
    Ok((inspection, warnings))
}

fn is_free_for_inspector(file: &Path) -> bool {
    let is_inspector =
        |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(r#"<script id="okfy-inspector-report""#);
    file.extension().is_some_and(|extension| extension == "html")
        && std::fs::read(file).map_or(!file.exists(), is_inspector)
}

fn write(file: &Path, html: &str) -> io::Result<()> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    if file.exists() && !file.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    std::fs::create_dir_all(files::parent(&file))?;
    files::replace_file(&file, html.as_bytes())
}

/// Writes the packet. It fetches nothing, and changes no file of the client.
pub fn activate(context: &Context, activation: &Activation) -> Result<Packet, Problem> {
    let (mut library, mut warnings) = open(context, &activation.targets, &Serving::default())?;
    let folder = context.directory.join(&activation.out.path);
    let output = activation.out.guarded(context);
    let mut docs: Vec<PathBuf> = library.sources().iter().map(|source| source.folder.clone()).collect();
    docs.extend(Sources::of(&context.home).iter().flat_map(Sources::all).flatten().map(|website| website.folder));
    if let Some(overlapped) = output.overlapping(&docs) {
        let message = format!("`{}` overlaps the docs in `{}`", folder.display(), overlapped.display());
        return Err(Problem::new(message).with_hint("give `--out` a folder outside them"));
    }

    let served: Vec<Served> = library.sources().iter().map(Served::from).collect();
    let served = (!matches!(activation.targets, Targets::All)).then_some(served.as_slice());
    let setup = Setup::of(activation.client, &activation.launcher, served, &context.home);
    let inspection = Inspection::of(&library, (context.options.clock)());
    warnings.extend(inspection.faults());
    let task = activation.task.as_deref().map(str::trim).filter(|task| !task.is_empty());
    let proof = Proof::of(&inspection, &mut library, task)?;
    let files = [("Inspector", INSPECTOR_FILE), ("Setup", SETUP_FILE), ("Proof", PROOF_FILE)]
        .map(|(label, file_name)| PacketFile { label, file_name, path: folder.join(file_name).display().to_string() });
    let packet = Packet { setup, files, status: inspection.status(), proof, warnings };
    output.write_files(&[
        (INSPECTOR_FILE, inspection.html(Some(json!(packet)))),
        (SETUP_FILE, instructions(&packet.setup, &packet.proof.outcome())),
        (PROOF_FILE, format!("{:#}\n", packet.proof.transcript)),
    ])?;
    Ok(packet)
}

fn instructions(setup: &Setup, outcome: &str) -> String {
    let launch = setup.command.assignments("") + &setup.command.display;
    let artifacts = setup
        .artifacts
        .iter()
        .map(|artifact| format!("{}:\n\n{}", artifact.label, fenced(artifact.format, &artifact.body)));
    format!(
        "# Set up {}\n\n## Connect the client\n\n{}\n\nThe client then starts the server with:\n\n{}\n\n\
         ## First prompt\n\n{}\n\n## Proof\n\n{}\n\n\
         [{PROOF_FILE}]({PROOF_FILE}) has the calls and their results. \
         [{INSPECTOR_FILE}]({INSPECTOR_FILE}) shows every page that the agent can read.\n",
        setup.server_name,
        artifacts.collect::<Vec<_>>().join("\n\n"),
        fenced("shell", &launch),
        fenced("text", &setup.first_prompt),
        fenced("text", outcome),
    )
}
