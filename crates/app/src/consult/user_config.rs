//! The user's own `config.toml`.

use forge_base::Problem;
use forge_base::files::{Fault, read_file};
use forge_store::{Home, Setting, Settings};
use toml_edit::{Item, Table};

const FILE: &str = "config.toml";
/// Their defaults send nothing more, and nowhere else.
const HARMLESS: [&str; 3] = ["provider.fast_model", "provider.quality_model", "provider.timeout_seconds"];

#[derive(Default)]
pub struct UserConfig {
    /// `in_turns` under `[memory]`.
    pub shows_other_projects: bool,
    pub(crate) warnings: Vec<Problem>,
    /// The settings that could be read.
    pub(crate) table: Table,
    /// Why no provider may be called: what cannot be read may hold a lower cap or another address.
    pub(crate) veto: Option<Problem>,
    pub(crate) mentions_provider: bool,
}

impl UserConfig {
    pub fn read(home: &Home) -> Self {
        let Some(path) = home.forge.as_ref().map(|directory| directory.join(FILE)) else { return Self::default() };
        let unreadable = |fault: Fault| Problem::new(format!("cannot read `{}`: {fault}", path.display()));
        let vetoed = |fault| Some(unreadable(fault).with_hint("mend it; until then no provider is called"));
        let Settings { all, fault } = match read_file(&path).and_then(|it| Settings::parse(it.unwrap_or_default())) {
            Ok(settings) => settings,
            Err(fault) => return Self { veto: vetoed(fault), ..Self::default() },
        };
        let (mut config, mut is_provider_in_doubt) = (Self::default(), false);
        for Setting { key, value } in all {
            if key == "memory.in_turns" {
                let is_on = value.as_ref().map(toml_edit::Value::as_bool);
                config.shows_other_projects = is_on == Some(Some(true));
                config.warnings.extend((is_on == Some(None)).then(|| {
                    Problem::new("`in_turns` under `[memory]` in your config.toml must be `true` or `false`")
                        .with_hint("until you mend it, it is off")
                }));
            } else if key.split('.').any(|part| part == "provider") {
                config.mentions_provider = true;
                let is_new = value.is_some_and(|value| config.insert(&key, value.into()));
                is_provider_in_doubt |= !is_new && !HARMLESS.contains(&key.as_str());
            }
        }
        match fault {
            Some(fault) if is_provider_in_doubt => config.veto = vetoed(fault),
            Some(fault) => config.warnings.push(unreadable(fault).with_hint("mend that line; the other settings hold")),
            None => {}
        }
        config
    }

    /// Whether the key had no value yet.
    fn insert(&mut self, key: &str, item: Item) -> bool {
        let Some((table, key)) = key.split_once('.') else { return self.table.insert(key, item).is_none() };
        let table = self.table.entry(table).or_insert(toml_edit::table()).as_table_mut();
        table.is_some_and(|table| table.insert(key, item).is_none())
    }
}
