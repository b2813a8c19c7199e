//! The words that stand behind a record, of which a purge must leave no copy.

use forge_store::{Memos, Result};

use crate::decisions::memos::Reply;
use crate::decisions::{Candidate, Provenance, Said};

/// A shorter prompt, such as "Yes, go with that", says nothing of the record, and may stand behind others too.
const SHORTEST_PROMPT: usize = 40;

/// What the user said when the record or candidate `id` was made or changed, and the assistant before and after that.
pub fn words_behind(memos: Memos<'_>, id: &str) -> Result<Vec<String>> {
    let mut words = Vec::new();
    let mut prompts = Vec::new();
    let mut turns = Vec::new();
    for memo in memos.with_key::<Provenance>(id)? {
        prompts.push(memo.body.quote);
        turns.extend(memo.parent);
    }
    for candidate in Candidate::recent(memos, usize::MAX)?.into_iter().filter(|candidate| candidate.record.id == id) {
        words.extend([candidate.record.statement().to_owned(), candidate.record.reason().to_owned()]);
        prompts.push(candidate.quote);
        turns.extend(candidate.turn);
    }
    for turn in turns {
        let Some(said) = memos.last_with_key::<Said>(&turn)?.map(|memo| memo.body) else { continue };
        let replies = memos.with_key::<Reply>(&said.conversation)?.into_iter().map(|memo| memo.body);
        words.extend(replies.filter(|reply| reply.after_turn == said.index).map(|reply| reply.text));
        words.extend(said.previous);
        prompts.push(said.text);
    }
    words.extend(prompts.into_iter().filter(|prompt| prompt.len() >= SHORTEST_PROMPT));
    Ok(words)
}
