//! The hooks in a JSON file.

use forge_base::files::Fault;
use jsonc_parser::cst::{CstArray, CstNode};
use serde_json::{Value, json};

use super::json::{Syntax, input, prune, table};
use super::{Fragment, NAME, Presence, is_forge};

/// Codex ties the user's trust to each definition, so this command and the timeout must not change.
const HOOK_COMMAND: &str = "forge-mcp hook";
/// It means the same to a POSIX shell and to PowerShell.
const NEVER_FAILS: &str = "; exit 0";
/// The most that Codex accepts for the end of a session.
const TIMEOUT_SECONDS: u32 = 3;

/// A client's name for an event, and the tools that the hook is for.
type Registration = (&'static str, Option<&'static str>);

pub(crate) struct Hooks {
    pub(crate) syntax: Syntax,
    pub(crate) events: &'static [Registration],
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Handlers stand in groups, each with a matcher.
    Grouped,
    /// The same, with a timeout in milliseconds. Its client takes a missing program for a refusal.
    Gemini,
    /// Handlers stand directly under their event.
    Flat,
    /// The same without a `type`, and the file has a `version`.
    Cursor,
}

impl Hooks {
    fn missing(&self, text: &str) -> Result<Vec<Registration>, Fault> {
        let document = self.syntax.read(text)?;
        let is_missing = |(event, matcher): &Registration| {
            let list = &document["hooks"][event];
            !runs_forge(list) || matcher.is_some_and(|matcher| lacks_tools(list, matcher))
        };
        Ok(self.events.iter().copied().filter(is_missing).collect())
    }

    fn definition(&self, matcher: Option<&str>) -> Value {
        let mut definition = Value::from_iter(matcher.map(|matcher| ("matcher", matcher)));
        let mut handler = json!({"type": "command", "command": HOOK_COMMAND, "timeout": TIMEOUT_SECONDS});
        match self.shape {
            Shape::Grouped => definition["hooks"] = json!([handler]),
            Shape::Gemini => {
                (handler["name"], handler["timeout"]) = (NAME.into(), (TIMEOUT_SECONDS * 1000).into());
                handler["command"] = format!("{HOOK_COMMAND}{NEVER_FAILS}").into();
                definition["hooks"] = json!([handler]);
            }
            Shape::Flat => definition = handler,
            Shape::Cursor => {
                (definition["command"], definition["timeout"]) = (HOOK_COMMAND.into(), TIMEOUT_SECONDS.into())
            }
        }
        definition
    }
}

impl Fragment for Hooks {
    fn presence(&self, text: &str) -> Result<Presence, Fault> {
        Ok(match self.missing(text)?.len() {
            0 => Presence::Present,
            missing if missing == self.events.len() => Presence::Absent,
            _ => Presence::Outdated,
        })
    }

    fn add(&self, text: &str) -> Result<String, Fault> {
        let missing = self.missing(text)?;
        self.syntax.edit(text, |root| {
            if self.shape == Shape::Cursor && root.get("version").is_none() {
                root.insert(0, "version", input(&1.into()));
            }
            let hooks = table(root, "hooks")?;
            for (event, matcher) in missing {
                let list = hooks.array_value_or_create(event);
                let list = list.ok_or_else(|| Fault::Other(format!("`{event}` under `hooks` is not a list")))?;
                remove_handlers(&list);
                list.append(input(&self.definition(matcher)));
            }
            Ok(())
        })
    }

    fn strip(&self, text: &str) -> Result<String, Fault> {
        self.syntax.edit(text, |root| {
            let Some(hooks) = root.object_value("hooks") else { return Ok(()) };
            for event in hooks.properties() {
                if event.array_value().is_some_and(|list| remove_handlers(&list)) {
                    prune(&hooks, &event.decoded_name().unwrap_or_default());
                }
            }
            prune(root, "hooks");
            if self.shape == Shape::Cursor && root.to_serde_value() == Some(json!({"version": 1})) {
                root.properties().into_iter().for_each(|version| version.remove());
            }
            Ok(())
        })
    }
}

fn is_handler(handler: &Value) -> bool {
    let program = handler["command"]
        .as_str()
        .and_then(|command| command.trim().trim_end_matches(NEVER_FAILS).strip_suffix(" hook"));
    // A command that does more than run Forge is the user's.
    program.is_some_and(|program| !program.contains([';', '&', '|']) && is_forge(program.trim_matches(['"', '\''])))
}

/// Whether a list holds Forge's handler, itself or in a group.
fn runs_forge(list: &Value) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|item| is_handler(item) || runs_forge(&item["hooks"])))
}

/// Whether Forge runs for only some of the tools in `wanted`, as an earlier setup had it.
fn lacks_tools(list: &Value, wanted: &str) -> bool {
    let is_fewer = |matcher: &str| {
        matcher.len() < wanted.len() && matcher.split('|').all(|tool| wanted.split('|').any(|it| it == tool))
    };
    let mut own = list.as_array().into_iter().flatten().filter(|item| is_handler(item) || runs_forge(&item["hooks"]));
    own.all(|item| item["matcher"].as_str().is_some_and(is_fewer))
}

/// Removes Forge's handlers and the groups that held no others. Returns whether there were any.
fn remove_handlers(list: &CstArray) -> bool {
    let had_any = list.to_serde_value().is_some_and(|list| runs_forge(&list));
    let empties_group = |item: &CstNode| {
        let group = item.as_object().and_then(|group| group.array_value("hooks"));
        group.is_some_and(|group| remove_handlers(&group) && group.elements().is_empty())
    };
    for item in list.elements() {
        if item.to_serde_value().is_some_and(|item| is_handler(&item)) || empties_group(&item) {
            item.remove();
        }
    }
    had_any
}
