//! The end of a transcript, for a hook whose payload lacks the assistant's message.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::Client;
use crate::transcript_format::{Line, Message, Said};

const TAIL_BYTES: u64 = 512 << 10;

/// What the assistant said last, unless the user has spoken since: a transcript can lag, and an older message would
/// pass for the one that the user answers.
pub(crate) fn closing_message(client: Client, path: &Path) -> Option<String> {
    // Opening a pipe would wait for a writer.
    let size = path.metadata().ok().filter(|found| found.is_file())?.len();
    let mut file = File::open(path).ok()?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    tail.rsplit(|byte| *byte == b'\n').find_map(|bytes| match client.profile().transcripts.line(bytes) {
        Line::Message(Message { said: Said::Assistant(text), .. }) => Some(Some(text)),
        Line::Message(_) => Some(None),
        _ => None,
    })?
}
