//! Turns sentences into vectors that are close when their meanings are, with a model on this machine.
//!
//! A hook is a new process that embeds one sentence, so opening must cost next to nothing. Weights are therefore read
//! from the file as each step needs them, and none is kept.

mod bert;
mod install;
mod model;
mod source;
mod vector;
mod weights;
mod wordpiece;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use forge_base::Problem;

use crate::embedder::bert::Bert;
use crate::embedder::wordpiece::WordPiece;

pub use crate::embedder::install::{Installed, install, remove};
pub use crate::embedder::model::{MINI_LM, Model, ModelFile, State};
pub use crate::embedder::source::Source;
pub use crate::embedder::vector::Vector;

/// The length that the model was trained on: about 100 words.
const TEXT_TOKENS: usize = 128;
/// About 35 words. Time grows with length, and a hook cannot wait for more.
const QUERY_TOKENS: usize = 48;
/// How many tokens share one reading of the weights. It bounds the memory in use.
const BATCH_TOKENS: usize = 512;

/// Where models are kept, given `FORGE_HOME`.
pub fn models_directory(forge_home: &Path) -> PathBuf {
    forge_home.join("models")
}

pub fn damaged(directory: &Path, reason: &dyn Display) -> Problem {
    Problem::new(format!("the embedding model in `{}` is damaged: {reason}", directory.display()))
        .with_hint("`forge embeddings install` replaces it")
}

pub struct Embedder {
    directory: PathBuf,
    vocabulary: String,
    bert: Bert,
}

impl Embedder {
    /// Names the vectors in a cache key. It changes whenever the same text would get another vector.
    pub const ID: &str = "all-MiniLM-L6-v2/1";

    /// Opens the model in `models`, or returns `None` if it is not installed.
    pub fn open(models: &Path) -> Result<Option<Self>, Problem> {
        let directory = MINI_LM.directory(models);
        if !directory.is_dir() {
            return Ok(None);
        }
        let load = || Ok((fs_err::read_to_string(directory.join(model::VOCABULARY))?, Bert::open(&directory)?));
        let (vocabulary, bert) = load().map_err(|fault: io::Error| damaged(&directory, &fault))?;
        Ok(Some(Self { directory, vocabulary, bert }))
    }

    /// A vector for each text, from its first 128 tokens. Many texts in one call are faster than one in each.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, Problem> {
        self.embed_cut(texts, TEXT_TOKENS).map_err(|fault| damaged(&self.directory, &fault))
    }

    /// The vector of a text's first 48 tokens, for a caller that must answer quickly however long the text is.
    pub fn embed_query(&self, text: &str) -> Result<Vector, Problem> {
        let vectors = self.embed_cut(&[text], QUERY_TOKENS);
        Ok(vectors.map_err(|fault| damaged(&self.directory, &fault))?.remove(0))
    }

    fn embed_cut(&self, texts: &[&str], limit: usize) -> io::Result<Vec<Vector>> {
        let tokenizer = WordPiece::new(&self.vocabulary).map_err(io::Error::other)?;
        let mut sentences = texts.iter().map(|text| tokenizer.encode(text, limit)).peekable();
        let mut vectors = Vec::with_capacity(texts.len());
        while sentences.peek().is_some() {
            let mut room = BATCH_TOKENS;
            let mut batch = Vec::new();
            while let Some(sentence) = sentences.next_if(|sentence| sentence.len() <= room) {
                room -= sentence.len();
                batch.push(sentence);
            }
            for mean in self.bert.mean_states(&batch)? {
                vectors.push(Vector::quantise(&mean).ok_or_else(|| io::Error::other("its output is no vector"))?);
            }
        }
        Ok(vectors)
    }
}
