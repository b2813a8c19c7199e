//! `docs doctor` and `docs init`, which both end in OKFy's setup report.

use std::path::Path;
use std::time::Duration;

use forge_app::docs::{self, Checkup, Examination};
use forge_app::{Context, Diagnosis, Health};
use forge_base::Problem;
use serde_json::{Value, json};

use super::add::SourceFlags;
use super::client::{self, ClientFlag};
use super::{Outcome, flags, report};
use crate::commands::doctor::describe;
use crate::ui::{Ui, local_time};

/// Check that sources can be served, and print a client's configuration
///
/// It starts the server as the client would, and fetches nothing. Each failure names its fix.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Names of sources [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// Every registered source
    #[arg(long, conflicts_with = "names")]
    all: bool,

    /// When a source is stale, instead of its own maximum age
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    max_age: Option<Duration>,

    #[command(flatten)]
    options: Options,
}

/// Register a website, crawl it, and print a client's configuration
///
/// This is `add`, then `doctor`. It changes no file of the client.
#[derive(clap::Args)]
pub(super) struct InitArgs {
    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    source: SourceFlags,
}

#[derive(clap::Args)]
struct Options {
    #[command(flatten)]
    client: ClientFlag,

    /// How long the server may take to answer
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, default_value = "5s")]
    probe_timeout: Duration,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    examine(args, None, context, ui);
    Ok(())
}

pub(super) fn init(InitArgs { options, source }: InitArgs, context: &Context, ui: &Ui) -> Outcome {
    let names = vec![source.name.clone()];
    let failure = source.add(context, ui).and_then(|(_, crawl)| crawl).err();
    examine(Args { names, all: false, max_age: None, options }, failure, context, ui);
    Ok(())
}

/// `failure` is why the source could not be added.
fn examine(args: Args, failure: Option<Problem>, context: &Context, ui: &Ui) {
    let is_all = args.names.is_empty();
    let examination = Examination {
        names: args.names,
        max_age: args.max_age,
        failure,
        client: args.options.client.client(),
        launcher: client::launcher(context),
        probe_timeout: args.options.probe_timeout,
        show_time: local_time,
    };
    let Checkup { names, is_workspace, default_okfy_home, setup, checks } = docs::doctor(context, examination);
    let has = |status| checks.iter().any(|check| check.status == status);
    let status = match (has(Health::Failure), has(Health::Warning)) {
        (true, _) => "failed",
        (false, true) => "warning",
        (false, false) => "ready",
    };
    let json = || {
        let mut fields = json!({
            "sourceName": names.join(", "),
            "sourceNames": names,
            "workspace": is_workspace,
            "workspaceAll": is_all,
            "okfyHome": context.home.okfy.as_deref().map(Path::to_string_lossy),
            "defaultOkfyHome": default_okfy_home.as_deref().map(Path::to_string_lossy),
        });
        json!(setup).as_object().into_iter().flatten().for_each(|(key, value)| fields[key] = value.clone());
        fields["checks"] = checks.iter().map(to_json).collect();
        fields["status"] = status.into();
        fields
    };
    let configuration = if has(Health::Failure) { String::new() } else { client::show(&setup) };
    report(ui, json, || format!("Setup status: {status}\n{}{configuration}", describe(&checks)));
    if has(Health::Failure) {
        ui.fail();
    }
}

fn to_json(check: &Diagnosis) -> Value {
    let (kind, source) = check.check.split_once(':').unwrap_or((&check.check, ""));
    let label = match kind {
        "source" => "Registered source",
        "source_home" => "Folder of sources",
        "bundle" => "Bundle",
        "freshness" => "Freshness",
        "launcher" => "Launcher",
        _ => "MCP probe",
    };
    let severity = match check.status {
        Health::Ok => "pass",
        Health::Warning => "warn",
        Health::Failure => "fail",
    };
    // OKFy names this check after its own launcher.
    let id = if kind == "launcher" { "npx" } else { &check.check };
    let label = format!("{label} {source}");
    let mut fields = json!({"id": id, "label": label.trim_end(), "severity": severity, "message": check.message});
    check.fix.iter().for_each(|fix| fields["fix"] = json!(fix));
    fields
}
