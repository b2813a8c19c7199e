//! The pipeline for one turn: classify, extract, model, propagate, surface.

use forge_base::budget::clip;
use forge_base::{Problem, secrets};
use forge_reading::classifier::{Class, Reading};
use forge_store::{Memo, NewMemo, Store};
use serde_json::Value;

use crate::decisions::code::RelatedCode;
use crate::decisions::conversation::Conversation;
use crate::decisions::effect::{Effect, Outcome, What, quoted_ids};
use crate::decisions::error::{Error, Result};
use crate::decisions::extract::{Proposal, built_in};
use crate::decisions::hooks::{self, Listener, Prompt, PromptContext, Told};
use crate::decisions::memos::{Channel, Extractor, LIFETIME, Said, Speaker, Summary, confidence_word, new_id};
use crate::decisions::remember::validate::{self, NOT_THE_USERS};
use crate::decisions::remember::witness::{Witness, users_turns};
use crate::decisions::remember::{self, Agent, Item, Remembered};
use crate::decisions::surface::trust::Trust;
use crate::decisions::surface::{self, Notice};
use crate::decisions::work::{self, Source, Work};
use crate::decisions::{Evidence, accept, announce, place, second};

pub const MAX_TURN_BYTES: usize = 1 << 20;
/// The journal keeps the start and the end of a longer text.
const STORED_BYTES: usize = 64 << 10;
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
pub struct Taken {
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
impl Default for Taken {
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

impl Taken {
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
    let (text, previous) = (secrets::redacted(turn.text), turn.previous.map(|text| secrets::redacted(&ends(text))));
    let (redacted, key) = (Turn { text: &text, previous: previous.as_deref(), ..*turn }, new_id("turn"));
    let run = |work: &mut Work<'_>| take(work, &redacted, &key, None);
    let (taken, mut outcome) = if turn.dry_run { work::rehearse(store, run) } else { work::run(store, "turn", run) }?;
    if text != turn.text && !outcome.effects.is_empty() {
        outcome.warnings.push(Problem::new("a secret was replaced by [REDACTED] before it was stored"));
    }
    Ok(Taken { outcome, ..taken })
}

/// For a turn that a hook heard and redacted. Taking it again under the same `key` changes nothing.
pub(crate) fn take_prompt(store: &Store, turn: &Turn<'_>, key: &str, prompt: Prompt<'_>) -> Result<Told> {
    let run = |work: &mut Work<'_>| take(work, turn, key, Some(prompt));
    let (taken, _, seen) = work::run_and_keep(store, forge_store::Kind::Write, "turn", run)?;
    Ok(Told { notices: taken.announcements, prompt: taken.context.map(|context| (context, seen)) })
}

fn take(work: &mut Work<'_>, turn: &Turn<'_>, key: &str, prompt: Option<Prompt<'_>>) -> Result<Taken> {
    work.related_code = turn.related_code.clone();
    let setting = Setting::find(work, turn, key)?;
    if let Some(prompt) = prompt
        && (prompt.is_redelivered(&setting.conversation, work.now())
            || work.memos.last_with_key::<Summary>(key)?.is_some()
            || hooks::is_scheduled(work.memos, &setting.conversation.id, turn.text)?)
    {
        return Ok(Taken::default());
    }
    // An earlier attempt may have come this far.
    if setting.is_new && work.memos.last_with_key::<Said>(key)?.is_none() {
        work.remember_now(
            NewMemo::new(key, &Said { text: ends(turn.text), ..setting.said.clone() }).lasting(LIFETIME),
        )?;
    }
    if turn.for_provider && !turn.dry_run && setting.is_new && setting.is_the_users {
        second::enqueue(work, key, work.project);
    }
    stages(work, turn, setting, prompt)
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
    /// False for what the agent says itself, and for a text that hooks did not see the user write.
    is_the_users: bool,
}

impl Setting {
    fn find(work: &mut Work<'_>, turn: &Turn<'_>, key: &str) -> Result<Self> {
        let is_behind_hooks = matches!(turn.caller, Caller::Tool(agent) if agent.hooks_run);
        let heard = if is_behind_hooks { users_turns(work.memos, RECENT_TURNS)? } else { Vec::new() };
        let holder = heard.iter().map(|heard| &heard.turn).find(|prompt| validate::holds(&prompt.body.text, turn.text));
        if let Some(prompt) = holder.filter(|_| turn.speaker == Speaker::User) {
            let conversation = Conversation::resume(work.memos, &prompt.body.conversation)?;
            work.source = Source::of(prompt);
            return Ok(Self { said: prompt.body.clone(), conversation, is_new: false, is_the_users: true });
        }
        let (channel, mut conversation) = match turn.caller {
            Caller::Command => (Channel::Command, Conversation::of_commands(work.memos)?),
            Caller::Hook(id) => (Channel::Hook, Conversation::resume(work.memos, id)?),
            Caller::Tool(agent) => {
                let id = heard.first().map_or(agent.conversation, |heard| &heard.turn.body.conversation);
                (Channel::Tool, Conversation::resume(work.memos, id)?)
            }
        };
        let previous = match turn.previous {
            None if channel == Channel::Hook => hooks::last_reply(work.memos, &conversation)?,
            given => given.map(str::to_owned),
        };
        // A hook's next prompt finds the reply that it answers by this count.
        if !is_behind_hooks || heard.is_empty() {
            conversation.turns += 1;
        }
        let (id, index) = (conversation.id.clone(), conversation.turns);
        work.source = Source { turn: Some(key.to_owned()), conversation: id.clone(), index };
        let (text, branch) = (turn.text.to_owned(), turn.branch.map(str::to_owned));
        let said = Said { conversation: id, index, channel, speaker: turn.speaker, text, previous, branch };
        Ok(Self { said, conversation, is_new: true, is_the_users: turn.speaker == Speaker::User && !is_behind_hooks })
    }
}

fn stages(work: &mut Work<'_>, turn: &Turn<'_>, mut setting: Setting, prompt: Option<Prompt<'_>>) -> Result<Taken> {
    let trust = Trust::read(work.memos)?;
    let reading =
        forge_reading::classifier::read(&setting.said.text, setting.said.previous.as_deref(), trust.caution());
    work.tells_user = matches!(turn.caller, Caller::Tool(agent) if agent.hooks_run)
        || prompt.is_some_and(|prompt| prompt.listener == Listener::Gone);
    work.drops_candidates = matches!(turn.caller, Caller::Hook(_));
    let remembered = remember_items(work, turn, &setting)?;
    let count = if turn.items.is_empty() { take_findings(work, &setting, &reading)? } else { turn.items.len() };

    let class = class(&reading, &work.effects);
    let conversation = &mut setting.conversation;
    if setting.is_new && class != Class::Noise {
        let is_productive = class != Class::Correction && work.effects.iter().any(Effect::changes_model);
        conversation.productive_turns = if is_productive { conversation.productive_turns + 1 } else { 0 };
        conversation.corrections += u32::from(class == Class::Correction);
    }
    let (notices, suppressed) = surface::notices(work, conversation, &trust)?;
    let context = prompt.and_then(|prompt| prompt.context(work, conversation, &notices, reading.is_likely));
    work.remember(conversation.memo());
    let announcements = match prompt {
        Some(prompt) if prompt.listener.takes_notices() => announcements(work)?,
        _ => Vec::new(),
    };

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
        remembered,
        announcements,
        captured_earlier: earlier
            .as_ref()
            .map(|memo| memo.body.effects.iter().map(|effect| effect.1.clone()).collect()),
    };
    let summary = summary(work, &taken, count, earlier.map(|memo| memo.body));
    work.remember(NewMemo::new(&key, &summary).lasting(LIFETIME));
    Ok(taken)
}

fn remember_items(work: &mut Work<'_>, turn: &Turn<'_>, setting: &Setting) -> Result<Vec<Remembered>> {
    if turn.items.is_empty() {
        return Ok(Vec::new());
    }
    let key = work.source.turn.clone().unwrap_or_default();
    let passed_on =
        Memo { key, parent: None, time: work.now(), operation: None, undone: false, body: setting.said.clone() };
    let witness = match turn.caller {
        _ if turn.speaker != Speaker::User => Witness::Nobody,
        Caller::Tool(agent) if agent.hooks_run => Witness::Hooks,
        _ => Witness::Turn(&passed_on),
    };
    remember::apply(work, turn.items, witness, Extractor::Agent)
}

/// Places what the built-in reader found, and returns how much that was.
fn take_findings(work: &mut Work<'_>, setting: &Setting, reading: &Reading) -> Result<usize> {
    let evidence = match setting.said.channel {
        Channel::Pick => return Ok(0),
        Channel::Tool => Evidence::Agent,
        Channel::Hook | Channel::Command => Evidence::UserWords,
    };
    // Of a prompt that a hook has read, only the candidates are left.
    let findings = reading.findings.iter().filter(|finding| setting.is_new || !finding.is_clear);
    let mut proposals: Vec<Proposal> = findings.map(|finding| built_in::proposal(finding, evidence)).collect();
    if setting.is_new && setting.is_the_users {
        accept::take_up_leaning(work, &setting.said, evidence, &mut proposals)?;
    }
    let count = proposals.len();
    for proposal in proposals {
        place::place_or_hold(work, if setting.is_the_users { proposal } else { proposal.doubted(NOT_THE_USERS) })?;
    }
    Ok(count)
}

/// The lines that were waiting for a hook, and then this turn's own.
fn announcements(work: &mut Work<'_>) -> Result<Vec<String>> {
    let (mut lines, shown) = announce::waiting(work.memos)?;
    shown.into_iter().for_each(|memo| work.remember(memo));
    lines.extend(announce::lines(&work.effects));
    Ok(lines)
}

/// The classifier's class or, where it saw only noise, that of what the agent got recorded.
fn class(reading: &Reading, effects: &[Effect]) -> Class {
    let recorded = effects.iter().find(|effect| effect.is_capture() && effect.what != What::Held);
    recorded.filter(|_| reading.class == Class::Noise).map_or(reading.class, Effect::class)
}

fn summary(work: &Work<'_>, taken: &Taken, proposals: usize, earlier: Option<Summary>) -> Summary {
    let count = |wanted: fn(&Effect) -> bool| work.effects.iter().filter(|effect| wanted(effect)).count();
    let (mut effects, mut records) = earlier.map(|earlier| (earlier.effects, earlier.records)).unwrap_or_default();
    effects.extend(work.effects.iter().map(|effect| (effect.sign().to_owned(), effect.sentence())));
    records.extend(quoted_ids(&work.effects));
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
