//! Reads tensors, or single rows of one, from a safetensors file when they are asked for.
//!
//! The file is the length of a header, the header as JSON, and then the numbers. Half of them are word embeddings, of
//! which a sentence needs a few rows.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use candle_core::{Device, Error, Result, Tensor};
use serde::Deserialize;

const LONGEST_HEADER: u64 = 1 << 20;
const FLOAT_BYTES: u64 = 4;

/// The header's `__metadata__` has none of these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub(crate) struct Weights {
    file: Mutex<fs_err::File>,
    data_start: u64,
    entries: HashMap<String, Entry>,
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut file = fs_err::File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let mut header = vec![0; u64::from_le_bytes(length).min(LONGEST_HEADER) as usize];
        let entries = file.read_exact(&mut header).ok().and_then(|()| serde_json::from_slice(&header).ok());
        let entries: HashMap<String, Entry> = entries.ok_or_else(|| Error::msg("its weights are not safetensors"))?;
        let data_start = file.stream_position()?;
        let data_bytes = file.metadata()?.len().saturating_sub(data_start);
        if entries.values().any(|entry| entry.data_offsets.1 > data_bytes) {
            return Err(Error::msg("its weights are cut short"));
        }
        Ok(Self { file: Mutex::new(file), data_start, entries })
    }

    pub(crate) fn tensor(&self, name: &str) -> Result<Tensor> {
        let entry = self.entry(name)?;
        let mut values = vec![0.0; entry.shape.iter().product()];
        self.read(entry.data_offsets.0, &mut values)?;
        Tensor::from_vec(values, entry.shape.as_slice(), &Device::Cpu)
    }

    /// The given rows of a matrix, in the given order.
    pub(crate) fn rows(&self, name: &str, rows: &[u32]) -> Result<Tensor> {
        let entry = self.entry(name)?;
        let (height, width) = match entry.shape[..] {
            [height, width] if width > 0 => (height, width),
            _ => return Err(Error::msg(format!("`{name}` is not a matrix"))),
        };
        let mut values = vec![0.0; rows.len() * width];
        for (row, target) in rows.iter().zip(values.chunks_exact_mut(width)) {
            if *row as usize >= height {
                return Err(Error::msg(format!("`{name}` has no row {row}")));
            }
            self.read(entry.data_offsets.0 + u64::from(*row) * width as u64 * FLOAT_BYTES, target)?;
        }
        Tensor::from_vec(values, (rows.len(), width), &Device::Cpu)
    }

    fn entry(&self, name: &str) -> Result<&Entry> {
        let is_sound = |entry: &&Entry| {
            let bytes = entry.shape.iter().try_fold(FLOAT_BYTES, |bytes, side| bytes.checked_mul(*side as u64));
            let (start, end) = entry.data_offsets;
            entry.dtype == "F32" && bytes.is_some() && bytes == end.checked_sub(start)
        };
        self.entries.get(name).filter(is_sound).ok_or_else(|| Error::msg(format!("its weights lack `{name}`")))
    }

    fn read(&self, offset: u64, values: &mut [f32]) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.data_start + offset))?;
        file.read_exact(bytemuck::cast_slice_mut(values))?;
        if cfg!(target_endian = "big") {
            values.iter_mut().for_each(|value| *value = f32::from_bits(value.to_bits().swap_bytes()));
        }
        Ok(())
    }
}
