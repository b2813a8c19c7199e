//! Streaming transcripts into turns, each once.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use forge_base::{Problem, budget};

use super::{Transcript, Turn};
use crate::transcript_format::{Line, Lines, Message, Roots, Said, Session};
use crate::user_words;

/// Turns wait until this many follow them, in case the user withdraws them.
const HELD_TURNS: usize = 64;
const MAX_TURN_BYTES: usize = 256 << 10;
/// Of a long message the end is kept, which is what a reply answers.
const MAX_PREVIOUS_BYTES: usize = 16 << 10;

/// Reads one project's transcripts. It remembers what it has given, since a fork repeats its parent.
pub struct Reader {
    roots: Roots,
    hasher: RandomState,
    seen_ids: HashSet<u64>,
    /// The hash of each prompt, by conversation, where lines have no ids.
    prompts: HashMap<String, Vec<u64>>,
}

#[derive(Debug, Default)]
pub struct Summary {
    pub turns: u64,
    /// Lines that do not parse, an unfinished last one included.
    pub broken_lines: u64,
    /// The file could not be read to its end, or its user turns have a form that Forge does not know.
    pub problem: Option<Problem>,
}

/// The state within one file.
#[derive(Default)]
struct Conversation {
    session: Option<Session>,
    line: u64,
    broken_lines: u64,
    previous: Option<String>,
    /// `None` stands for a prompt that gives no turn, but still counts in a rollback.
    held: VecDeque<Option<Turn>>,
    /// How many have left `held` at its front.
    settled: usize,
    /// For the line that each prompt follows, how many turns came before that prompt.
    branches: HashMap<u64, usize>,
    prompts: Vec<u64>,
    /// Its lines name those that they follow, so that one which names none is a first prompt.
    has_parents: bool,
    has_left_parent: bool,
    /// Of any project.
    has_messages: bool,
    has_user: bool,
    has_assistant: bool,
}

impl Reader {
    pub fn new(root: &Path) -> Self {
        Self { roots: Roots::of(root), hasher: RandomState::new(), seen_ids: HashSet::new(), prompts: HashMap::new() }
    }

    /// Gives each turn to `take`, in order. A fault of the file is in the summary.
    pub fn read(&mut self, transcript: &Transcript, mut take: impl FnMut(Turn)) -> Summary {
        let mut conversation = Conversation::default();
        let mut turns = 0;
        let mut take = |turn| {
            turns += 1;
            take(turn);
        };
        let read = self.read_lines(transcript, &mut conversation, &mut take);
        conversation.held.drain(..).flatten().for_each(take);

        let path = transcript.path.display();
        let unknown_format = |message: String| {
            Some(Problem::new(message).with_hint("the client may have changed its format; a newer Forge may read it"))
        };
        let problem = if let Err(error) = read {
            Some(Problem::new(format!("cannot read all of the transcript `{path}`: {error}")))
        } else if conversation.has_assistant && !conversation.has_user {
            unknown_format(format!("found no user turns in `{path}`, though it has assistant messages"))
        } else if conversation.broken_lines > 0 && !conversation.has_messages {
            unknown_format(format!("found no messages in `{path}`, and lines that do not parse"))
        } else {
            None
        };
        if let Some(id) = conversation.session.and_then(|session| session.id) {
            self.prompts.insert(id, conversation.prompts);
        }
        Summary { turns, broken_lines: conversation.broken_lines, problem }
    }

    fn read_lines(
        &mut self,
        transcript: &Transcript,
        conversation: &mut Conversation,
        take: &mut impl FnMut(Turn),
    ) -> io::Result<()> {
        let format = &transcript.client.profile().transcripts;
        let most_held = if format.rolls_back { HELD_TURNS } else { 0 };
        let mut lines = Lines::open(&transcript.path)?;
        while let Some(bytes) = lines.next()? {
            conversation.line += 1;
            match format.line(bytes) {
                Line::Message(message) => self.hear(transcript, message, conversation),
                // A fork also repeats its parent's first line.
                Line::Session(session) => drop(conversation.session.get_or_insert(session)),
                Line::RolledBack(turns) => {
                    conversation.held.truncate(conversation.held.len().saturating_sub(turns));
                    conversation.previous = None;
                }
                Line::Broken => conversation.broken_lines += 1,
                Line::Other => {}
            }
            let settled = conversation.held.len().saturating_sub(most_held);
            conversation.held.drain(..settled).flatten().for_each(&mut *take);
            conversation.settled += settled;
        }
        Ok(())
    }

    fn hear(&mut self, transcript: &Transcript, message: Message, conversation: &mut Conversation) {
        conversation.has_messages = true;
        conversation.has_parents |= message.parent.as_ref().is_some_and(|parent| !parent.is_empty());
        let session = conversation.session.as_ref();
        // Two projects can share a folder of transcripts.
        let cwd = message.cwd.as_ref().or_else(|| session?.cwd.as_ref());
        if session.is_some_and(|session| session.is_subagent) || cwd.is_some_and(|cwd| !self.roots.hold(cwd)) {
            return;
        }
        let is_placed = cwd.is_some();
        let line = conversation.line;
        let id = message.conversation.or_else(|| session?.id.clone()).unwrap_or_default();
        let turn = |text: String, previous, picked| Turn {
            client: transcript.client,
            conversation: id.clone(),
            time: message.time,
            text: budget::clip(&text, MAX_TURN_BYTES).into_owned(),
            previous,
            picked,
            line,
        };
        let is_prompt = matches!(message.said, Said::Prompt(_));
        let mut turns = match message.said {
            Said::Assistant(text) => {
                let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_PREVIOUS_BYTES));
                conversation.previous = Some(text[start..].to_owned());
                conversation.has_assistant = true;
                return;
            }
            _ if !is_placed => return,
            Said::Prompt(prompt) => {
                let is_copy = self.repeats_parent(&prompt, conversation);
                let words = user_words(&prompt).map(|words| turn(words, conversation.previous.take(), false));
                vec![words.filter(|_| !is_copy)]
            }
            Said::Picks(picks) => {
                conversation.previous = None;
                picks.into_iter().map(|(question, answer)| Some(turn(answer, Some(question), true))).collect()
            }
        };
        conversation.has_user = true;
        if message.id.is_none_or(|id| self.seen_ids.insert(self.hasher.hash_one(id))) {
            // A second prompt after the same line takes the place of the first, and of all that followed that.
            let count = conversation.settled + conversation.held.len();
            let parent =
                message.parent.filter(|_| is_prompt).map(|parent| (parent.is_empty(), self.hasher.hash_one(parent)));
            let before =
                parent.map(|(is_first, parent)| (is_first, *conversation.branches.entry(parent).or_insert(count)));
            if let Some((_, before)) =
                before.filter(|(is_first, before)| *before < count && (!is_first || conversation.has_parents))
            {
                let kept = before.saturating_sub(conversation.settled).min(conversation.held.len());
                let previous = conversation.held.drain(kept..).next().flatten().and_then(|turn| turn.previous);
                turns.iter_mut().flatten().for_each(|turn| turn.previous.clone_from(&previous));
            }
            conversation.held.extend(turns);
        }
    }

    /// Only the leading prompts can be copies: a user can say "yes" twice.
    fn repeats_parent(&self, prompt: &str, conversation: &mut Conversation) -> bool {
        let Some(session) = &conversation.session else { return false };
        let hash = self.hasher.hash_one(prompt);
        let parent = session.copy_of.as_ref().and_then(|parent| self.prompts.get(parent));
        conversation.has_left_parent |= parent.and_then(|parent| parent.get(conversation.prompts.len())) != Some(&hash);
        conversation.prompts.push(hash);
        !conversation.has_left_parent
    }
}
