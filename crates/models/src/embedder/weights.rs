//! Reads tensors, or single rows of one, from a safetensors file when they are asked for.
//!
//! The file is the length of a header, the header as JSON, and then the numbers. Half of them are word embeddings, of
//! which a sentence needs a few rows.

use std::collections::HashMap;
use std::io::{Error, Read, Result, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array1, Array2};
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
        let entries: HashMap<String, Entry> = entries.ok_or_else(|| Error::other("its weights are not safetensors"))?;
        let data_start = file.stream_position()?;
        let data_bytes = file.metadata()?.len().saturating_sub(data_start);
        if entries.values().any(|entry| entry.data_offsets.1 > data_bytes) {
            return Err(Error::other("its weights are cut short"));
        }
        Ok(Self { file: Mutex::new(file), data_start, entries })
    }

    /// All the numbers of a tensor that must hold `length` of them.
    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        let entry = self.entry(name)?;
        if entry.shape.iter().product::<usize>() != length {
            return Err(wrong_shape(name));
        }
        let mut values = vec![0.0; length];
        self.read(entry.data_offsets.0, &mut values)?;
        Ok(values.into())
    }

    /// A matrix that must have `width` columns.
    pub(crate) fn matrix(&self, name: &str, width: usize) -> Result<Array2<f32>> {
        let height = self.sides(name)?.0;
        self.vector(name, height * width)?.into_shape_with_order((height, width)).map_err(Error::other)
    }

    /// The given rows of a matrix, in the given order.
    pub(crate) fn rows(&self, name: &str, rows: &[u32]) -> Result<Array2<f32>> {
        let (entry, (height, width)) = (self.entry(name)?, self.sides(name)?);
        let mut values = vec![0.0; rows.len() * width];
        for (row, target) in rows.iter().zip(values.chunks_exact_mut(width)) {
            if *row as usize >= height {
                return Err(Error::other(format!("`{name}` has no row {row}")));
            }
            self.read(entry.data_offsets.0 + u64::from(*row) * width as u64 * FLOAT_BYTES, target)?;
        }
        Array2::from_shape_vec((rows.len(), width), values).map_err(Error::other)
    }

    fn sides(&self, name: &str) -> Result<(usize, usize)> {
        match self.entry(name)?.shape[..] {
            [height, width] if height > 0 && width > 0 => Ok((height, width)),
            _ => Err(wrong_shape(name)),
        }
    }

    fn entry(&self, name: &str) -> Result<&Entry> {
        let is_sound = |entry: &&Entry| {
            let bytes = entry.shape.iter().try_fold(FLOAT_BYTES, |bytes, side| bytes.checked_mul(*side as u64));
            let (start, end) = entry.data_offsets;
            entry.dtype == "F32" && bytes.is_some() && bytes == end.checked_sub(start)
        };
        self.entries.get(name).filter(is_sound).ok_or_else(|| Error::other(format!("its weights lack `{name}`")))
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

pub(crate) fn wrong_shape(name: &str) -> Error {
    Error::other(format!("`{name}` has the wrong shape"))
}
