//! The pipeline for one turn: classify, extract, model, propagate, surface.

use std::cell::Cell;
use std::sync::Once;

use forge_classifier::{Class, Reading};
use forge_search::budget::{clip, line};
use forge_store::{Memo, NewMemo, Problem, Store, secrets};
use serde_json::Value;

use crate::conversation::{Conversation, captured_prompts};
use crate::effect::{Effect, Outcome, What};
use crate::error::{Error, Result};
use crate::extract::claims::Claim;
use crate::extract::validate::{self, NOT_THE_USERS};
use crate::extract::{Correction, Proposal, built_in};
use crate::hooks::{self, Prompt};
use crate::memos::{Channel, Extractor, LIFETIME, Said, Speaker, Summary, confidence_word, new_id};
use crate::surface::trust::Trust;
use crate::surface::{self, Notice};
use crate::work::{self, Source, Work};
use crate::{Key, Kind, Record, accept, find, place, propagate, second};

pub const MAX_TURN_BYTES: usize = 1 << 20;
/// The journal keeps the start and the end of a longer text.
const STORED_BYTES: usize = 64 << 10;
const RELATED_SHOWN: usize = 5;

/// Who passes a turn on.
#[derive(Clone, Copy, Debug)]
pub enum Caller<'a> {
    Command,
    /// With the id of the server process's own conversation.
    Tool(&'a str),
    /// With the client's session id.
    Hook(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub text: &'a str,
    /// The assistant's message just before.
    pub previous: Option<&'a str>,
    pub speaker: Speaker,
    pub caller: Caller<'a>,
    pub claims: &'a [Claim],
    pub dry_run: bool,
    /// Whether a provider is on, so that the user's words are also queued for it.
    pub for_provider: bool,
    /// For a turn that a prompt event brought.
    pub prompt: Option<Prompt<'a>>,
}

impl<'a> Turn<'a> {
    pub fn new(text: &'a str, caller: Caller<'a>) -> Self {
        Self {
            text,
            previous: None,
            speaker: Speaker::User,
            caller,
            claims: &[],
            dry_run: false,
            for_provider: false,
            prompt: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Taken {
    pub class: Class,
    pub confidence: &'static str,
    pub other_classes: Vec<Class>,
    pub outcome: Outcome,
    pub notices: Vec<Notice>,
    pub suppressed: usize,
    pub in_flow: bool,
    /// Live records near those that were captured.
    pub related: Vec<Record>,
    /// What a hook made of the same words, if one captured them first.
    pub captured_earlier: Option<Vec<String>>,
    /// What a prompt hook tells the agent.
    pub context: Option<String>,
}

impl Taken {
    fn nothing() -> Self {
        let (other_classes, outcome, notices, related) = Default::default();
        let (class, confidence) = (Class::Noise, confidence_word(1.0));
        Self {
            class,
            confidence,
            other_classes,
            outcome,
            notices,
            suppressed: 0,
            in_flow: false,
            related,
            captured_earlier: None,
            context: None,
        }
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.outcome.to_json_with_class(Some(self.class));
        json["confidence"] = self.confidence.into();
        let notice = |notice: &Notice| serde_json::json!({"type": notice.topic, "priority": notice.priority, "message": notice.message});
        json["notices"] = self.notices.iter().map(notice).collect();
        json["suppressed"] = self.suppressed.into();
        json
    }
}

pub fn take_turn(store: &Store, turn: &Turn<'_>) -> Result<Taken> {
    check_text(turn.text)?;
    load_tables_meanwhile();
    let (text, previous) = (secrets::redacted(turn.text), turn.previous.map(|text| secrets::redacted(&ends(text))));
    let (key, is_journaled) = (new_id("turn"), Cell::new(false));
    let run = |work: &mut Work<'_>| {
        let turn = Turn { text: &text, previous: previous.as_deref(), ..*turn };
        let setting = Setting::find(work, &turn, &key)?;
        if turn.prompt.is_some_and(|prompt| prompt.is_redelivered(&setting.conversation, work.now())) {
            return Ok(Taken::nothing());
        }
        // The closure runs again if another program edits a file meanwhile.
        if setting.is_new && !is_journaled.replace(true) {
            work.remember_now(
                NewMemo::new(&key, &Said { text: ends(&text), ..setting.said.clone() }).lasting(LIFETIME),
            )?;
        }
        let is_the_users = setting.said.speaker == Speaker::User && setting.prompts.is_none();
        if turn.for_provider && !turn.dry_run && setting.is_new && is_the_users {
            second::enqueue(work, &key, store.project());
        }
        stages(work, &turn, setting)
    };
    let (taken, mut outcome) = if turn.dry_run { work::rehearse(store, run) } else { work::run(store, "turn", run) }?;
    if text != turn.text && !outcome.effects.is_empty() {
        outcome.warnings.push(Problem::new("a secret was replaced by [REDACTED] before it was stored"));
    }
    Ok(Taken { outcome, ..taken })
}

/// The first turn or search in a process has tables to load, and another core can do that while this one reads files.
pub fn load_tables_meanwhile() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        drop(std::thread::Builder::new().spawn(|| Record::new(Kind::Decision, "Use Redis").read_statement()))
    });
}

/// Refuses a text that is empty, binary or too long.
pub fn check_text(text: &str) -> Result<()> {
    let start = || text.chars().take(4096);
    let garbled =
        start().filter(|c| *c == '\u{fffd}' || c.is_control() && !c.is_whitespace() && *c != '\u{1b}').count();
    match text {
        _ if text.len() > MAX_TURN_BYTES => Err(Error::TooLong { what: "text", limit: "1 MiB" }),
        _ if text.trim().is_empty() => Err(Error::Empty),
        _ if garbled * 20 > start().count() => Err(Error::Binary),
        _ => Ok(()),
    }
}

pub(crate) fn ends(text: &str) -> String {
    if text.len() <= STORED_BYTES {
        return text.to_owned();
    }
    format!("{}\n{}", clip(text, STORED_BYTES / 2), &text[text.ceil_char_boundary(text.len() - STORED_BYTES / 2)..])
}

/// A turn's place among the others.
struct Setting {
    said: Said,
    conversation: Conversation,
    /// False if a hook has captured it already.
    is_new: bool,
    /// The prompts that stand in for a text which hooks did not see the user write.
    prompts: Option<Vec<Memo<Said>>>,
}

impl Setting {
    fn find(work: &mut Work<'_>, turn: &Turn<'_>, key: &str) -> Result<Self> {
        let prompts = if let Caller::Tool(_) = turn.caller { captured_prompts(work.memos)? } else { Vec::new() };
        let holder = prompts.iter().find(|prompt| validate::holds(&prompt.body.text, turn.text));
        if let Some(Memo { key, body: said, .. }) = holder.filter(|_| turn.speaker == Speaker::User).cloned() {
            let conversation = Conversation::resume(work.memos, &said.conversation)?;
            work.source = Source { turn: Some(key), conversation: conversation.id.clone(), index: said.index };
            return Ok(Self { said, conversation, is_new: false, prompts: None });
        }
        let (channel, mut conversation) = match turn.caller {
            Caller::Command => (Channel::Command, Conversation::of_commands(work.memos)?),
            Caller::Hook(id) => (Channel::Hook, Conversation::resume(work.memos, id)?),
            Caller::Tool(own) => {
                let id = prompts.first().map_or(own, |prompt| &prompt.body.conversation);
                (Channel::Tool, Conversation::resume(work.memos, id)?)
            }
        };
        let previous = match turn.previous {
            None if channel == Channel::Hook => hooks::last_reply(work.memos, &conversation)?,
            given => given.map(str::to_owned),
        };
        conversation.turns += 1;
        let (id, index) = (conversation.id.clone(), conversation.turns);
        work.source = Source { turn: Some(key.to_owned()), conversation: id.clone(), index };
        let text = turn.text.to_owned();
        let said = Said { conversation: id, index, channel, speaker: turn.speaker, text, previous };
        Ok(Self { said, conversation, is_new: true, prompts: Some(prompts).filter(|prompts| !prompts.is_empty()) })
    }

    /// The turns that count as the user's own words.
    fn users_words(&self) -> Vec<&Said> {
        match &self.prompts {
            _ if self.said.speaker != Speaker::User => Vec::new(),
            Some(prompts) => prompts
                .iter()
                .map(|prompt| &prompt.body)
                .filter(|said| said.conversation == self.conversation.id)
                .collect(),
            None => vec![&self.said],
        }
    }
}

fn stages(work: &mut Work<'_>, turn: &Turn<'_>, mut setting: Setting) -> Result<Taken> {
    let trust = Trust::read(work.memos)?;
    let reading = forge_classifier::read(&setting.said.text, setting.said.previous.as_deref(), trust.caution());
    let mut proposals = extract(work, turn, &setting, &reading);
    if setting.is_new && setting.said.speaker == Speaker::User && setting.prompts.is_none() {
        accept::take_up_leaning(work, &setting.said, &mut proposals)?;
    }
    let count = proposals.len();
    for proposal in proposals {
        place::place_or_hold(work, proposal)?;
    }

    let class = class(&reading, &work.effects);
    let conversation = &mut setting.conversation;
    if setting.is_new && class != Class::Noise {
        let is_productive = class != Class::Correction && work.effects.iter().any(Effect::changes_model);
        conversation.productive_turns = if is_productive { conversation.productive_turns + 1 } else { 0 };
        conversation.corrections += u32::from(class == Class::Correction);
    }
    let (notices, suppressed) = surface::notices(work, conversation, &trust)?;
    let context = turn.prompt.and_then(|prompt| prompt.context(work, conversation, &notices, &trust));
    work.remember(conversation.memo());

    let mut other_classes = Vec::new();
    for finding in &reading.findings {
        if finding.class != class && !other_classes.contains(&finding.class) {
            other_classes.push(finding.class);
        }
    }
    let surest = reading.findings.iter().map(|finding| finding.confidence).reduce(f32::max);
    let key = work.source.turn.clone().unwrap_or_default();
    let earlier = if setting.is_new { None } else { work.memos.last_with_key::<Summary>(&key)? };
    let taken = Taken {
        class,
        confidence: confidence_word(surest.unwrap_or(1.0)),
        other_classes,
        outcome: Outcome::default(),
        notices,
        suppressed,
        context,
        in_flow: conversation.is_in_flow(),
        related: if let Caller::Tool(_) = turn.caller { related(work) } else { Vec::new() },
        captured_earlier: earlier
            .as_ref()
            .map(|memo| memo.body.effects.iter().map(|effect| effect.1.clone()).collect()),
    };
    let summary = summary(work, &taken, count, earlier.map(|memo| memo.body));
    work.remember(NewMemo::new(&key, &summary).lasting(LIFETIME));
    Ok(taken)
}

/// The agent's claims as the validator leaves them, and the classifier's findings in the sentences that they pass over.
fn extract(work: &mut Work<'_>, turn: &Turn<'_>, setting: &Setting, reading: &Reading) -> Vec<Proposal> {
    let users_words = setting.users_words();
    let (mut proposals, mut covered) = (Vec::new(), Vec::new());
    for claim in turn.claims {
        let (mut proposal, sentence) = validate::claim(claim, &users_words, Extractor::Agent);
        resolve_ids(work, &mut proposal);
        covered.extend(sentence.or_else(|| users_words.is_empty().then(|| claim.quote.clone())));
        proposals.push(proposal);
    }
    let is_the_users = setting.said.speaker == Speaker::User && setting.prompts.is_none();
    for finding in reading.findings.iter().filter(|_| setting.is_new) {
        if !covered.iter().any(|sentence| validate::overlap(sentence, &finding.quote)) {
            let proposal = built_in::proposal(finding);
            proposals.push(if is_the_users { proposal } else { proposal.doubted(NOT_THE_USERS) });
        }
    }
    proposals
}

/// Expands the ids that a claim gives, and leaves out those that name no one record.
pub(crate) fn resolve_ids(work: &mut Work<'_>, proposal: &mut Proposal) {
    let mut resolve = |ids: Vec<&str>| -> Vec<String> {
        let whole = ids.into_iter().filter_map(|id| {
            let found = find::by_id(work.model.all().filter(|record| record.kind != Kind::Tension), id).ok().flatten();
            if found.is_none() {
                work.warnings
                    .push(Problem::new(format!("no one record has the id `{}`, so it was left out", line(id, 80))));
            }
            found.map(|record| record.id.clone())
        });
        whole.collect()
    };
    for key in [Key::Supersedes, Key::DependsOn] {
        let ids = resolve(proposal.record.texts(key).collect());
        proposal.record.clear(key);
        proposal.record.add(key, ids);
    }
    proposal.conflicts_with = resolve(proposal.conflicts_with.iter().map(String::as_str).collect());
    if let Some(Correction::Id(id)) = proposal.correction.take() {
        proposal.correction = resolve(vec![&id]).pop().map(Correction::Id);
    }
}

/// The classifier's class or, where it saw only noise, that of what the agent got recorded.
fn class(reading: &Reading, effects: &[Effect]) -> Class {
    let recorded = effects.iter().find(|effect| effect.is_capture() && effect.what != What::Held);
    recorded.filter(|_| reading.class == Class::Noise).map_or(reading.class, Effect::class)
}

fn related(work: &Work<'_>) -> Vec<Record> {
    let mut related: Vec<Record> = Vec::new();
    for Effect { record, .. } in work.effects.iter().filter(|effect| effect.is_capture()) {
        for near in propagate::neighbours(&work.model, record, &record.read_statement()).into_iter().take(3) {
            if work.effects.iter().map(|effect| &effect.record).chain(&related).all(|known| known.id != near.id) {
                related.push(near.clone());
            }
        }
    }
    related.truncate(RELATED_SHOWN);
    related
}

fn summary(work: &Work<'_>, taken: &Taken, proposals: usize, earlier: Option<Summary>) -> Summary {
    let count = |wanted: fn(&Effect) -> bool| work.effects.iter().filter(|effect| wanted(effect)).count();
    let (mut effects, mut records) = earlier.map(|earlier| (earlier.effects, earlier.records)).unwrap_or_default();
    effects.extend(work.effects.iter().map(|effect| (effect.sign().to_owned(), effect.sentence())));
    let quoted =
        work.effects.iter().flat_map(|effect| effect.record.texts(Key::Between).chain([effect.record.id.as_str()]));
    records.extend(quoted.map(str::to_owned));
    Summary {
        classification: format!("{} ({})", taken.class.as_str(), taken.confidence),
        effects,
        stages: vec![
            format!("Classify: {}", taken.class.as_str()),
            format!("Extract: {proposals} proposed, {} kept as candidates", count(|effect| effect.what == What::Held)),
            format!("Model: {} changed", count(|effect| effect.changes_model() && effect.what != What::Raised)),
            format!("Propagate: {} in tension", count(|effect| effect.what == What::Raised)),
            format!("Surface: {} shown, {} held back", taken.notices.len(), taken.suppressed),
        ],
        records,
    }
}
