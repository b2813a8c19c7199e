//! Memory across the user's projects: what was decided elsewhere, and what that says of the user.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use forge_base::Problem;
use forge_base::budget::line;
use forge_memory::decisions::{EffectKind, Key, Kind, Outcome, Record, noun};
use forge_store::{Config, Options, Project, Registry};
use serde_json::{Value, json};

use crate::gzoo::project_id;
use crate::recall::rank::Ranking;
use crate::{Context, Memory};

/// Another project's writer is not worth a long wait.
const LOCK_WAIT: Duration = Duration::from_millis(200);
/// Below this share of a query, a match is chance.
const LEAST_COVERAGE: f64 = 0.3;
const REJECTION_BONUS: f64 = 0.1;
const SHOWN_IN_A_TURN: usize = 3;

/// The projects that this user initialised, less those that are gone or have opted out.
pub struct Projects {
    pub all: Vec<Memory>,
    pub warnings: Vec<Problem>,
}

/// A record of some project that bears on a query.
pub struct Precedent<'a> {
    pub memory: &'a Memory,
    pub record: &'a Record,
    /// From 0 to 100.
    pub relevance: u32,
    shares_technology: bool,
}

pub struct Preference<'a> {
    pub statement: String,
    pub rejections: Vec<(&'a Memory, &'a Record)>,
}

/// What other projects hold on the first thing that a turn recorded, as lines of its result. It is shown, never stored,
/// and only if the user's own `config.toml` asks for it.
pub fn precedents_of_turn(context: &Context, project: &Project, outcome: &mut Outcome) -> Vec<String> {
    let is_wanted = || forge_models::UserConfig::read(context.home.forge.as_deref()).shows_other_projects;
    let recorded = outcome.effects.iter().find(|effect| effect.is_capture() && effect.what != EffectKind::Held);
    let Some(effect) = recorded.filter(|_| is_wanted()) else { return Vec::new() };
    let mut projects =
        Projects::read(context).unwrap_or_else(|problem| Projects { all: Vec::new(), warnings: vec![problem] });
    outcome.warnings.append(&mut projects.warnings);
    projects.all.retain(|memory| memory.project.root() != project.root());
    let found = projects.search(effect.record.statement(), SHOWN_IN_A_TURN);
    let heading = found.first().map(|_| format!("Cross-project memory ({} matches):", found.len()));
    heading.into_iter().chain(found.iter().flat_map(Precedent::lines_in_turn)).collect()
}

impl Projects {
    pub fn read(context: &Context) -> Result<Self, Problem> {
        let mut projects = Vec::new();
        let mut warnings = Vec::new();
        let options = Options { lock_wait: LOCK_WAIT, program: None, ..context.options.clone() };
        let context = &Context { options, ..context.clone() };
        let here = Project::discover(&context.directory, &context.home)?;
        let listed = Registry::read(&context.home)?;
        let mut roots: Vec<_> = here.iter().map(|project| project.root().to_owned()).collect();
        roots.extend(
            listed
                .projects()
                .map(|entry| entry.root.clone())
                .filter(|root| here.as_ref().is_none_or(|here| here.root() != root)),
        );
        for root in roots {
            let read = || -> forge_store::Result<_> {
                let Some(project) = Project::discover(&root, &context.home)?.filter(|project| project.root() == root)
                else {
                    return Ok(None);
                };
                let is_here = here.as_ref().is_some_and(|here| here.root() == root);
                if !is_here && Config::read(&project).is_private {
                    return Ok(None);
                }
                let read = if is_here { Memory::read } else { Memory::read_shared };
                read(&context.open(project), &context.home).map(Some)
            };
            match read() {
                Ok(memory) => projects.extend(memory),
                Err(error) => warnings.push(Problem::new(format!("`{}` is skipped: {error}", root.display()))),
            }
        }
        Ok(Self { all: projects, warnings })
    }

    /// The live records of a kind. Two clones of a project hold the same ones, which count once.
    fn records(&self, kind: Kind) -> Vec<(&Memory, &Record)> {
        let mut seen = HashSet::new();
        let all =
            self.all.iter().flat_map(|memory| memory.model.live(kind).into_iter().map(move |record| (memory, record)));
        all.filter(|(_, record)| seen.insert((&record.id, record.statement()))).collect()
    }

    /// The best `limit` matches.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Precedent<'_>> {
        let mut found: Vec<(f64, Precedent<'_>)> = Vec::new();
        for memory in &self.all {
            let Ranking { entries, hits, .. } = Ranking::by_words(memory, query, false);
            for (at, hit) in hits {
                let is_wanted =
                    |record: &&Record| !matches!(record.kind, Kind::Goal | Kind::Tension) && !entries[at].closed;
                let Some(record) = entries[at].decided.filter(is_wanted) else { continue };
                let shares_technology = hit.kinship > 0.0;
                if hit.coverage >= LEAST_COVERAGE || shares_technology {
                    let bonus = if record.kind == Kind::Rejection { REJECTION_BONUS } else { 0.0 };
                    let relevance = ((hit.coverage.max(LEAST_COVERAGE) + bonus).min(1.0) * 100.0).round() as u32;
                    found.push((hit.score, Precedent { memory, record, relevance, shares_technology }));
                }
            }
        }
        found.sort_by(|a, b| b.1.relevance.cmp(&a.1.relevance).then(b.0.total_cmp(&a.0)));
        let mut seen = HashSet::new();
        let found = found.into_iter().map(|(_, precedent)| precedent);
        found
            .filter(|precedent| seen.insert((&precedent.record.id, precedent.record.statement())))
            .take(limit)
            .collect()
    }

    /// What the categorical rejections have in common: the preference that they name, or else their reason.
    pub fn preferences(&self) -> Vec<Preference<'_>> {
        let mut groups: BTreeMap<String, Preference<'_>> = BTreeMap::new();
        for (memory, record) in self.records(Kind::Rejection) {
            let statement = match (record.text(Key::RevealsPreference), record.reason()) {
                _ if !record.is_firm() || !matches!(record.text(Key::RejectionType), None | Some("categorical")) => {
                    continue;
                }
                (Some(preference), _) => preference.to_owned(),
                // Its reason is that of its successor, if any.
                _ if record.withdrawn_decision().is_some() => continue,
                (None, "") => record.statement().to_owned(),
                (None, reason) => format!("Rules things out because: {}", line(reason, 200)),
            };
            let group = groups.entry(statement.to_lowercase().trim_end_matches('.').to_owned());
            group.or_insert(Preference { statement, rejections: Vec::new() }).rejections.push((memory, record));
        }
        let mut preferences: Vec<_> = groups.into_values().collect();
        preferences.sort_by_key(|preference| std::cmp::Reverse(preference.rejections.len()));
        preferences
    }

    /// How careful the user's technical, market and financial decisions are.
    pub fn risk_profile(&self) -> [(&'static str, &'static str); 3] {
        let decisions = self.records(Kind::Decision);
        let profile = |category: &str, is_careful: fn(&Record) -> Option<bool>| {
            let of_category = decisions.iter().filter(|(_, record)| record.text(Key::Category) == Some(category));
            let votes: Vec<bool> = of_category.filter_map(|(_, record)| is_careful(record)).collect();
            let careful = votes.iter().filter(|vote| **vote).count();
            match (careful, votes.len() - careful) {
                (careful, bold) if careful > 2 * bold => "conservative",
                (careful, bold) if bold > 2 * careful => "aggressive",
                _ => "moderate",
            }
        };
        [
            ("technical", profile("technical", |record| vote(record, &["evidenced", "validated"]))),
            ("market", profile("market", |record| Some(record.texts(Key::Alternatives).count() > 2))),
            ("financial", profile("business", |record| vote(record, &["validated"]))),
        ]
    }
}

/// Whether a decision's certainty is one of the `careful` ones. Only an assumption counts against.
fn vote(record: &Record, careful: &[&str]) -> Option<bool> {
    record
        .text(Key::Certainty)
        .filter(|certainty| *certainty == "assumed" || careful.contains(certainty))
        .map(|certainty| certainty != "assumed")
}

impl Precedent<'_> {
    pub fn label(&self) -> &'static str {
        match self.record.kind {
            _ if !self.record.is_firm() => "EXPLORED",
            Kind::Rejection => "REJECTED",
            _ => "DECIDED",
        }
    }

    pub fn outcome(&self) -> String {
        let level = self.memory.model.level(self.record);
        let standing = match self.record.kind {
            Kind::Decision if self.record.is_firm() => format!("Committed ({level})"),
            Kind::Rejection if self.record.is_firm() => "Rejected".to_owned(),
            kind => format!("Stands as: {}", noun(kind, level)),
        };
        if self.record.reason().is_empty() {
            standing
        } else {
            format!("{standing}: {}", line(self.record.reason(), 300))
        }
    }

    pub fn match_reason(&self) -> &'static str {
        if self.shares_technology {
            "It names the same technology"
        } else {
            "It shares words or concepts with the query"
        }
    }

    /// Its lines in GZOO Forge's form.
    pub fn lines(&self) -> [String; 4] {
        [
            format!("[{}] {}", self.label(), self.record.cited()),
            format!("  Project: {} | Relevance: {}%", line(&self.memory.name(), 100), self.relevance),
            format!("  Outcome: {}", self.outcome()),
            format!("  {}", self.match_reason()),
        ]
    }

    fn lines_in_turn(&self) -> [String; 2] {
        let label = if self.label() == "REJECTED" { "REJECTED" } else { "PRIOR" };
        let project = line(&self.memory.name(), 100);
        [format!("  [{label}] {} (from {project})", self.record.cited()), format!("  {}", self.outcome())]
    }

    pub fn to_json(&self) -> Value {
        json!({
            "id": self.record.id,
            "projectId": project_id(&self.memory.name()),
            "projectName": self.memory.name(),
            "projectRoot": self.memory.project.root().to_string_lossy(),
            "nodeType": self.record.kind,
            "statement": self.record.statement(),
            "category": self.record.text(Key::Category),
            "outcome": self.outcome(),
            "relevanceScore": self.relevance,
            "matchReason": self.match_reason(),
        })
    }
}

impl Preference<'_> {
    pub fn confidence(&self) -> &'static str {
        ["low", "medium", "high"][self.rejections.len().clamp(1, 3) - 1]
    }
}
