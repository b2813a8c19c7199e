//! The pipeline for one turn: classify, extract, model, propagate, surface.

use forge_base::{Problem, secrets};
use forge_reading::classifier::{Class, Reading};
use forge_store::{Memo, NewMemo, Store};
use serde_json::Value;

use crate::decisions::code::RelatedCode;
use crate::decisions::conversation::Conversation;
use crate::decisions::effect::{Effect, EffectKind, Outcome, quoted_ids};
use crate::decisions::error::Result;
use crate::decisions::extract::{Proposal, built_in};
use crate::decisions::hooks::{self, Listener, Prompt, PromptContext, Told};
use crate::decisions::letters::holds;
use crate::decisions::memos::{Channel, Extractor, LIFETIME, Said, Speaker, Summary, confidence_word, new_id};
use crate::decisions::notice::Notice;
use crate::decisions::remember::{self, Item, Remembered};
use crate::decisions::surface::trust::Trust;
use crate::decisions::texts::{check_text, ends};
use crate::decisions::transaction::{self, Source, Transaction};
use crate::decisions::validate::NOT_THE_USERS;
use crate::decisions::validate::witness::{Witness, users_turns};
use crate::decisions::{Agent, Evidence, accept, announce, place, queue, surface};

/// How far back a tool's text is looked for among the captured prompts.
const RECENT_TURNS: usize = 200;

/// Who passes a turn on.
#[derive(Clone, Copy, Debug)]
pub enum Caller<'a> {
    Command,
    Tool(Agent<'a>),
    /// With the client's session id.
    Hook(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub text: &'a str,
    /// The assistant's message just before.
    pub previous: Option<&'a str>,
    /// Where it was said, as `Repository::head_name` has it.
    pub branch: Option<&'a str>,
    pub speaker: Speaker,
    pub caller: Caller<'a>,
    /// What the agent understood of it. With none, the built-in reader stands in.
    pub items: &'a [Item],
    pub dry_run: bool,
    /// Whether a provider is on, so that the user's words are also queued for it.
    pub for_provider: bool,
    pub related_code: &'a RelatedCode,
}

impl<'a> Turn<'a> {
    pub fn new(text: &'a str, caller: Caller<'a>) -> Self {
        Self {
            text,
            previous: None,
            branch: None,
            speaker: Speaker::User,
            caller,
            items: &[],
            dry_run: false,
            for_provider: false,
            related_code: RelatedCode::NONE,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TurnResult {
    pub class: Class,
    pub confidence: &'static str,
    pub other_classes: Vec<Class>,
    pub outcome: Outcome,
    pub notices: Vec<Notice>,
    pub suppressed: usize,
    pub in_flow: bool,
    /// One for each of the turn's items.
    pub remembered: Vec<Remembered>,
    /// What a prompt hook tells the user.
    announcements: Vec<String>,
    /// What a hook made of the same words, if one captured them first.
    pub captured_earlier: Option<Vec<String>>,
    /// What a prompt hook tells the agent.
    context: Option<PromptContext>,
}

/// For a turn that is passed over.
impl Default for TurnResult {
    fn default() -> Self {
        Self {
            class: Class::Noise,
            confidence: confidence_word(1.0),
            other_classes: Vec::new(),
            outcome: Outcome::default(),
            notices: Vec::new(),
            suppressed: 0,
            in_flow: false,
            remembered: Vec::new(),
            announcements: Vec::new(),
            captured_earlier: None,
            context: None,
        }
    }
}

impl TurnResult {
    pub fn to_json(&self) -> Value {
        let mut json = self.outcome.to_json_with_class(Some(self.class));
        json["confidence"] = self.confidence.into();
        let notice = |notice: &Notice| serde_json::json!({"type": notice.topic, "priority": notice.priority, "message": notice.message});
        json["notices"] = self.notices.iter().map(notice).collect();
        json["suppressed"] = self.suppressed.into();
        json
    }
}

pub fn take_turn(store: &Store, turn: &Turn<'_>) -> Result<TurnResult> {
    check_text(turn.text)?;
    let (text, previous) = (secrets::redacted(turn.text), turn.previous.map(|text| secrets::redacted(&ends(text))));
    let redacted = Turn { text: &text, previous: previous.as_deref(), ..*turn };
    let key = new_id("turn");
    let run = |tx: &mut Transaction<'_>| Ok(take(tx, &redacted, &key, None)?.unwrap_or_default());
    let (taken, mut outcome) =
        if turn.dry_run { transaction::rehearse(store, run) } else { transaction::run(store, "turn", run) }?;
    if text != turn.text && !outcome.effects.is_empty() {
        outcome.warnings.push(Problem::new("a secret was replaced by [REDACTED] before it was stored"));
    }
    Ok(TurnResult { outcome, ..taken })
}

/// For a turn that a hook heard and redacted. Taking it again under the same `key` changes nothing.
pub(crate) fn take_prompt(
    store: &Store,
    turn: Turn<'_>,
    key: &str,
    prompt: Prompt<'_>,
    related_code: &dyn Fn() -> RelatedCode,
) -> Result<Told> {
    let (taken, seen) = match transaction::run_without_records(store, |tx| take(tx, &turn, key, Some(prompt)))? {
        Some(taken) => (taken, None),
        None => {
            let turn = Turn { related_code: &related_code(), ..turn };
            let run = |tx: &mut Transaction<'_>| take(tx, &turn, key, Some(prompt));
            let (taken, _, seen) = transaction::run_and_keep(store, forge_store::Kind::Write, "turn", false, run)?;
            (taken.unwrap_or_default(), Some(seen))
        }
    };
    Ok(Told { notices: taken.announcements, prompt: taken.context.map(|context| (context, seen)) })
}

/// `None` if it needs the records, and `tx` lacks them.
fn take(
    tx: &mut Transaction<'_>,
    turn: &Turn<'_>,
    key: &str,
    prompt: Option<Prompt<'_>>,
) -> Result<Option<TurnResult>> {
    tx.related_code = turn.related_code.clone();
    let setting = Setting::find(tx, turn, key)?;
    if let Some(prompt) = prompt
        && (prompt.is_redelivered(tx.memos, &setting.conversation, tx.now())?
            || tx.memos.last_with_key::<Summary>(key)?.is_some()
            || hooks::is_scheduled(tx.memos, &setting.conversation.id, turn.text)?)
    {
        return Ok(Some(TurnResult::default()));
    }
    let trust = Trust::read(tx.memos)?;
    let read =
        || forge_reading::classifier::read(&setting.said.text, setting.said.previous.as_deref(), trust.caution());
    let early = (!tx.has_records).then(read);
    let needs_records = |reading: &Reading| {
        !reading.findings.is_empty() || accept::may_accept(&setting.said) || setting.conversation.late_tension.is_some()
    };
    if early.as_ref().is_some_and(needs_records) {
        return Ok(None);
    }
    // An earlier attempt may have come this far.
    if setting.is_new && tx.memos.last_with_key::<Said>(key)?.is_none() {
        tx.remember_now(NewMemo::new(key, &Said { text: ends(turn.text), ..setting.said.clone() }).lasting(LIFETIME))?;
    }
    if turn.for_provider && !turn.dry_run && setting.is_new && setting.is_the_users {
        queue::enqueue(tx, key, tx.project);
    }
    let reading = early.unwrap_or_else(read);
    stages(tx, turn, setting, &trust, &reading, prompt).map(Some)
}

/// A turn's place among the others.
struct Setting {
    said: Said,
    conversation: Conversation,
    /// False if a hook has captured it already.
    is_new: bool,
    /// False for what the agent says itself, and for a text that hooks did not see the user write.
    is_the_users: bool,
}

impl Setting {
    fn find(tx: &mut Transaction<'_>, turn: &Turn<'_>, key: &str) -> Result<Self> {
        let is_behind_hooks = matches!(turn.caller, Caller::Tool(agent) if agent.hooks_run);
        let heard = if is_behind_hooks { users_turns(tx.memos, RECENT_TURNS)? } else { Vec::new() };
        let holder = heard.iter().map(|heard| &heard.turn).find(|prompt| holds(&prompt.body.text, turn.text));
        if let Some(prompt) = holder.filter(|_| turn.speaker == Speaker::User) {
            let conversation = Conversation::resume(tx.memos, &prompt.body.conversation)?;
            tx.source = Source::of(prompt);
            return Ok(Self { said: prompt.body.clone(), conversation, is_new: false, is_the_users: true });
        }
        let (channel, mut conversation) = match turn.caller {
            Caller::Command => (Channel::Command, Conversation::of_commands(tx.memos)?),
            Caller::Hook(id) => (Channel::Hook, Conversation::resume(tx.memos, id)?),
            Caller::Tool(agent) => {
                let id = heard.first().map_or(agent.conversation, |heard| &heard.turn.body.conversation);
                (Channel::Tool, Conversation::resume(tx.memos, id)?)
            }
        };
        let previous = match turn.previous {
            None if channel == Channel::Hook => hooks::last_reply(tx.memos, &conversation)?,
            given => given.map(str::to_owned),
        };
        // A hook's next prompt finds the reply that it answers by this count.
        if !is_behind_hooks || heard.is_empty() {
            conversation.turns += 1;
        }
        let id = conversation.id.clone();
        let index = conversation.turns;
        tx.source = Source { turn: Some(key.to_owned()), conversation: id.clone(), index };
        let text = turn.text.to_owned();
        let branch = turn.branch.map(str::to_owned);
        let said = Said { conversation: id, index, channel, speaker: turn.speaker, text, previous, branch };
        Ok(Self { said, conversation, is_new: true, is_the_users: turn.speaker == Speaker::User && !is_behind_hooks })
    }
}

fn stages(
    tx: &mut Transaction<'_>,
    turn: &Turn<'_>,
    mut setting: Setting,
    trust: &Trust,
    reading: &Reading,
    prompt: Option<Prompt<'_>>,
) -> Result<TurnResult> {
    tx.tells_user = matches!(turn.caller, Caller::Tool(agent) if agent.hooks_run)
        || prompt.is_some_and(|prompt| prompt.listener == Listener::Gone);
    tx.drops_candidates = matches!(turn.caller, Caller::Hook(_));
    let remembered = remember_items(tx, turn, &setting)?;
    let count = if turn.items.is_empty() { take_findings(tx, &setting, reading)? } else { turn.items.len() };

    let class = class(reading, &tx.effects);
    let conversation = &mut setting.conversation;
    if setting.is_new && class != Class::Noise {
        let is_productive = class != Class::Correction && tx.effects.iter().any(Effect::changes_model);
        conversation.productive_turns = if is_productive { conversation.productive_turns + 1 } else { 0 };
        conversation.corrections += u32::from(class == Class::Correction);
    }
    let (notices, suppressed) = surface::notices(tx, conversation, trust)?;
    let context = prompt.and_then(|prompt| prompt.context(tx, conversation, &notices, reading.is_likely));
    tx.remember(conversation.memo());
    let announcements = match prompt {
        Some(prompt) if prompt.listener.takes_notices() => announcements(tx)?,
        _ => Vec::new(),
    };

    let mut other_classes = Vec::new();
    for finding in &reading.findings {
        if finding.class != class && !other_classes.contains(&finding.class) {
            other_classes.push(finding.class);
        }
    }
    let surest = reading.findings.iter().map(|finding| finding.confidence).reduce(f32::max);
    let key = tx.source.turn.clone().unwrap_or_default();
    let earlier = if setting.is_new { None } else { tx.memos.last_with_key::<Summary>(&key)? };
    let taken = TurnResult {
        class,
        confidence: confidence_word(surest.unwrap_or(1.0)),
        other_classes,
        outcome: Outcome::default(),
        notices,
        suppressed,
        context,
        in_flow: conversation.is_in_flow(),
        remembered,
        announcements,
        captured_earlier: earlier
            .as_ref()
            .map(|memo| memo.body.effects.iter().map(|effect| effect.1.clone()).collect()),
    };
    let summary = summary(tx, &taken, count, earlier.map(|memo| memo.body));
    tx.remember(NewMemo::new(&key, &summary).lasting(LIFETIME));
    Ok(taken)
}

fn remember_items(tx: &mut Transaction<'_>, turn: &Turn<'_>, setting: &Setting) -> Result<Vec<Remembered>> {
    if turn.items.is_empty() {
        return Ok(Vec::new());
    }
    let key = tx.source.turn.clone().unwrap_or_default();
    let passed_on =
        Memo { key, parent: None, time: tx.now(), operation: None, undone: false, body: setting.said.clone() };
    let witness = match turn.caller {
        _ if turn.speaker != Speaker::User => Witness::Nobody,
        Caller::Tool(agent) if agent.hooks_run => Witness::Hooks,
        _ => Witness::Turn(&passed_on),
    };
    remember::apply(tx, turn.items, witness, Extractor::Agent)
}

/// Places what the built-in reader found, and returns how much that was.
fn take_findings(tx: &mut Transaction<'_>, setting: &Setting, reading: &Reading) -> Result<usize> {
    let evidence = match setting.said.channel {
        Channel::Pick => return Ok(0),
        Channel::Tool => Evidence::Agent,
        Channel::Hook | Channel::Command => Evidence::UserWords,
    };
    // Of a prompt that a hook has read, only the candidates are left.
    let findings = reading.findings.iter().filter(|finding| setting.is_new || !finding.is_clear);
    let mut proposals: Vec<Proposal> = findings.map(|finding| built_in::proposal(finding, evidence)).collect();
    if setting.is_new && setting.is_the_users {
        accept::take_up_leaning(tx, &setting.said, evidence, &mut proposals)?;
    }
    let count = proposals.len();
    for proposal in proposals {
        place::place_or_hold(tx, if setting.is_the_users { proposal } else { proposal.doubted(NOT_THE_USERS) })?;
    }
    Ok(count)
}

/// The lines that were waiting for a hook, and then this turn's own.
fn announcements(tx: &mut Transaction<'_>) -> Result<Vec<String>> {
    let (mut lines, shown) = announce::waiting(tx.memos)?;
    shown.into_iter().for_each(|memo| tx.remember(memo));
    lines.extend(announce::lines(&tx.effects));
    Ok(lines)
}

/// The classifier's class or, where it saw only noise, that of what the agent got recorded.
fn class(reading: &Reading, effects: &[Effect]) -> Class {
    let recorded = effects.iter().find(|effect| effect.is_capture() && effect.what != EffectKind::Held);
    recorded.filter(|_| reading.class == Class::Noise).map_or(reading.class, Effect::class)
}

fn summary(tx: &Transaction<'_>, taken: &TurnResult, proposals: usize, earlier: Option<Summary>) -> Summary {
    let count = |wanted: fn(&Effect) -> bool| tx.effects.iter().filter(|effect| wanted(effect)).count();
    let (mut effects, mut records) = earlier.map(|earlier| (earlier.effects, earlier.records)).unwrap_or_default();
    effects.extend(tx.effects.iter().map(|effect| (effect.sign().to_owned(), effect.sentence())));
    records.extend(quoted_ids(&tx.effects));
    Summary {
        classification: format!("{} ({})", taken.class.as_str(), taken.confidence),
        effects,
        stages: vec![
            format!("Classify: {}", taken.class.as_str()),
            format!(
                "Extract: {proposals} proposed, {} kept as candidates",
                count(|effect| effect.what == EffectKind::Held)
            ),
            format!("Model: {} changed", count(|effect| effect.changes_model() && effect.what != EffectKind::Raised)),
            format!("Propagate: {} in tension", count(|effect| effect.what == EffectKind::Raised)),
            format!("Surface: {} shown, {} held back", taken.notices.len(), taken.suppressed),
        ],
        records,
    }
}
