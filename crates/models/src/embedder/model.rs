//! Which files make up the model, and whether a folder holds them.

use std::io::Read;
use std::path::{Path, PathBuf};

use ring::digest::{Context, SHA256};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const VOCABULARY: &str = "vocab.txt";
pub(crate) const WEIGHTS: &str = "model.safetensors";

pub const MINI_LM: Model = Model {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: &[
        ModelFile {
            name: CONFIG,
            bytes: 612,
            sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        },
        ModelFile {
            name: VOCABULARY,
            bytes: 231_508,
            sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
        },
        ModelFile {
            name: WEIGHTS,
            bytes: 90_868_376,
            sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ],
};

#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// `owner/name` on Hugging Face.
    pub repository: &'static str,
    pub commit: &'static str,
    pub files: &'static [ModelFile],
}

#[derive(Clone, Copy, Debug)]
pub struct ModelFile {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    Installed,
    /// This file is missing, unreadable or changed.
    Damaged(&'static str),
}

impl Model {
    pub fn name(&self) -> &'static str {
        self.repository.rsplit_once('/').map_or(self.repository, |(_, name)| name)
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    pub fn directory(&self, models: &Path) -> PathBuf {
        models.join(self.name())
    }

    /// Reads every file, so it is too slow for a hook. Only content counts: a copied folder is as good as any.
    pub fn state(&self, models: &Path) -> State {
        let directory = self.directory(models);
        if !directory.exists() {
            return State::Absent;
        }
        let is_intact = |file: &ModelFile| {
            let opened = std::fs::File::open(directory.join(file.name));
            opened.and_then(|reader| file.matches(reader, |error| error, |_| Ok(()))).unwrap_or(false)
        };
        self.files.iter().find(|file| !is_intact(file)).map_or(State::Installed, |file| State::Damaged(file.name))
    }
}

impl ModelFile {
    /// Whether `reader` gives exactly this file. Each piece that it gives is passed to `sink`.
    pub(crate) fn matches<E>(
        &self,
        reader: impl Read,
        read_error: impl Fn(std::io::Error) -> E,
        mut sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<bool, E> {
        // One byte too many spoils the checksum, and an endless source cannot fill the disk.
        let mut reader = reader.take(self.bytes + 1);
        let mut digest = Context::new(&SHA256);
        let mut buffer = vec![0; 1 << 18];
        loop {
            match reader.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => {
                    digest.update(&buffer[..length]);
                    sink(&buffer[..length])?;
                }
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(error)),
            }
        }
        Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.sha256)
    }
}
