//! Every command, flag, tool and argument in the generated references, as one fact a line.

use std::collections::BTreeSet;

use super::{assert_kept, choices, commands, fields, items, listed, text, toolsets, type_of, with_every_toolset};

#[test]
fn every_command_and_flag_stays() {
    let mut facts = BTreeSet::new();
    for (name, command) in commands().into_iter().filter(|(_, command)| !command.is_hide_set()) {
        let required = command.get_arguments().filter(|argument| argument.is_required_set()).map(spelling);
        facts.insert(format!("{name} requires [{}]", required.collect::<Vec<_>>().join(", ")));
        facts.extend(command.get_visible_aliases().map(|alias| format!("{name} is also {alias}")));
        let own = command.get_arguments().filter(|it| name == "forge" || !it.is_global_set() && it.get_id() != "help");
        for argument in own.filter(|argument| !argument.is_hide_set()) {
            let subject = format!("{name} {}", spelling(argument));
            let takes_value = argument.get_action().takes_values();
            let mut traits = vec![if takes_value { "takes a value" } else { "is a switch" }.to_owned()];
            traits.extend(matches!(argument.get_action(), clap::ArgAction::Append).then(|| "repeats".to_owned()));
            traits.extend(argument.get_long().and(argument.get_short()).map(|short| format!("is also -{short}")));
            traits
                .extend(argument.get_visible_aliases().into_iter().flatten().map(|alias| format!("is also --{alias}")));
            if takes_value {
                traits.extend(argument.get_default_values().iter().map(|it| format!("defaults to {}", it.display())));
                let values = argument.get_possible_values().into_iter().filter(|it| !it.is_hide_set());
                traits.extend(values.map(|it| format!("accepts {}", it.get_name())));
            }
            facts.extend(traits.iter().map(|what| format!("{subject} {what}")));
        }
    }
    assert_kept("commands", &facts, |_| true);
}

fn spelling(argument: &clap::Arg) -> String {
    match (argument.get_long(), argument.get_short()) {
        (Some(long), _) => format!("--{long}"),
        (None, Some(short)) => format!("-{short}"),
        (None, None) => format!("word {}", argument.get_index().unwrap()),
    }
}

#[test]
fn every_tool_and_argument_stays() {
    let (world, mut facts) = (with_every_toolset(), BTreeSet::new());
    for toolset in toolsets() {
        facts.extend(
            listed(&world, toolset, "resources").iter().map(|it| format!("{toolset} has {}", text(&it["uri"]))),
        );
        facts.extend(
            listed(&world, toolset, "prompts").iter().map(|it| format!("{toolset} prompts {}", text(&it["name"]))),
        );
        let tools = listed(&world, toolset, "tools");
        let remember = tools.iter().find(|tool| tool["name"] == "forge_remember").cloned().unwrap_or_default();
        for mut tool in tools {
            // It takes the same items, and its schema only points to them.
            if tool["name"] == "forge_process_turn" {
                tool["inputSchema"]["properties"]["records"] = remember["inputSchema"]["properties"]["records"].clone();
            }
            let (name, schema) = (text(&tool["name"]), &tool["inputSchema"]);
            facts.insert(format!("{toolset} offers {name}"));
            let nested = fields(name, schema).into_iter().map(|(path, field, _)| (path, field));
            for (path, field) in nested.chain([(name.to_owned(), schema)]) {
                facts.insert(format!("{path} is {}", type_of(field)));
                facts.extend(choices(field).map(|choice| format!("{path} accepts {choice}")));
                let object = if field["items"].is_object() { &field["items"] } else { field };
                if object["properties"].is_object() {
                    let required: BTreeSet<&str> = items(&object["required"]).iter().map(text).collect();
                    facts.insert(format!("{path} requires [{}]", Vec::from_iter(required).join(", ")));
                }
            }
        }
    }
    assert_kept("tools", &facts, |_| true);
}
