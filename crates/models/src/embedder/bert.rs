//! The BERT encoder.
//!
//! A batch is one matrix with a row for each token, sentence after sentence. Only attention needs to know where a
//! sentence ends, so there is no padding and no mask.

use std::io::{Error, Result};
use std::ops::Range;
use std::path::Path;

use ndarray::{Array2, ArrayViewMut1, Axis, AxisDescription, Slice};
use serde::Deserialize;

use crate::embedder::model::{CONFIG, WEIGHTS};
use crate::embedder::weights::{Weights, wrong_shape};

type Matrix = Array2<f32>;

#[derive(Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    layer_norm_eps: f32,
}

pub(crate) struct Bert {
    config: Config,
    weights: Weights,
}

impl Bert {
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        let config = serde_json::from_slice(&fs_err::read(directory.join(CONFIG))?)
            .map_err(|error| Error::other(format!("cannot parse `{CONFIG}`: {error}")))?;
        Ok(Self { config, weights: Weights::open(&directory.join(WEIGHTS))? })
    }

    /// For each sentence of token ids, the mean of its tokens' last states.
    pub(crate) fn mean_states(&self, sentences: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let mut states = self.embeddings(sentences)?;
        for layer in 0..self.config.num_hidden_layers {
            states = self.layer(&format!("encoder.layer.{layer}"), &states, sentences)?;
        }
        let mean =
            |span: Range<usize>| states.slice_axis(Axis(0), span.clone().into()).sum_axis(Axis(0)) / span.len() as f32;
        Ok(spans(sentences).map(|span| mean(span).to_vec()).collect())
    }

    fn embeddings(&self, sentences: &[Vec<u32>]) -> Result<Matrix> {
        let positions: Vec<u32> = sentences.iter().flat_map(|sentence| (0..).take(sentence.len())).collect();
        let mut states = self.weights.rows("embeddings.word_embeddings.weight", &sentences.concat())?;
        for (name, rows) in [
            ("embeddings.position_embeddings.weight", &positions[..]),
            ("embeddings.token_type_embeddings.weight", &[0]),
        ] {
            let added = self.weights.rows(name, rows)?;
            states += &added.broadcast(states.dim()).ok_or_else(|| wrong_shape(name))?;
        }
        self.normalise("embeddings.LayerNorm", states)
    }

    fn layer(&self, name: &str, states: &Matrix, sentences: &[Vec<u32>]) -> Result<Matrix> {
        let context = self.attention(&format!("{name}.attention.self"), states, sentences)?;
        let attended = self.output(&format!("{name}.attention.output"), &context, states)?;
        let widened = self.linear(&format!("{name}.intermediate.dense"), &attended)?.mapv_into(gelu);
        self.output(&format!("{name}.output"), &widened, &attended)
    }

    fn attention(&self, name: &str, states: &Matrix, sentences: &[Vec<u32>]) -> Result<Matrix> {
        let heads = self.config.num_attention_heads.get();
        let head_width = states.ncols() / heads;
        let project = |role: &str| self.linear_to(states.ncols(), &format!("{name}.{role}"), states);
        let queries = project("query")?;
        let keys = project("key")?;
        let values = project("value")?;
        let mut context = Matrix::zeros(states.dim());
        for span in spans(sentences) {
            for head in 0..heads {
                let part = [span.clone(), head * head_width..(head + 1) * head_width];
                let part = |side: AxisDescription| Slice::from(part[side.axis.index()].clone());
                let [queries, keys, values] = [&queries, &keys, &values].map(|all| all.slice_each_axis(part));
                let mut scores = queries.dot(&keys.t()) / (head_width as f32).sqrt();
                scores.rows_mut().into_iter().for_each(softmax);
                context.slice_each_axis_mut(part).assign(&scores.dot(&values));
            }
        }
        Ok(context)
    }

    fn output(&self, name: &str, input: &Matrix, residual: &Matrix) -> Result<Matrix> {
        let projected = self.linear_to(residual.ncols(), &format!("{name}.dense"), input)?;
        self.normalise(&format!("{name}.LayerNorm"), projected + residual)
    }

    fn linear_to(&self, width: usize, name: &str, input: &Matrix) -> Result<Matrix> {
        Some(self.linear(name, input)?).filter(|output| output.ncols() == width).ok_or_else(|| wrong_shape(name))
    }

    fn linear(&self, name: &str, input: &Matrix) -> Result<Matrix> {
        let weight = self.weights.matrix(&format!("{name}.weight"), input.ncols())?;
        Ok(input.dot(&weight.t()) + self.weights.vector(&format!("{name}.bias"), weight.nrows())?)
    }

    fn normalise(&self, name: &str, mut states: Matrix) -> Result<Matrix> {
        let width = states.ncols();
        for mut row in states.rows_mut() {
            row -= row.sum() / width as f32;
            row /= (row.dot(&row) / width as f32 + self.config.layer_norm_eps).sqrt();
        }
        let part = |part: &str| self.weights.vector(&format!("{name}.{part}"), width);
        Ok(states * part("weight")? + part("bias")?)
    }
}

/// Each sentence's rows.
fn spans(sentences: &[Vec<u32>]) -> impl Iterator<Item = Range<usize>> {
    sentences.iter().scan(0, |next, sentence| Some(std::mem::replace(next, *next + sentence.len())..*next))
}

fn gelu(value: f32) -> f32 {
    value * 0.5 * (1.0 + libm::erff(value * std::f32::consts::FRAC_1_SQRT_2))
}

fn softmax(mut scores: ArrayViewMut1<'_, f32>) {
    let highest = scores.fold(f32::MIN, |highest, score| highest.max(*score));
    scores.mapv_inplace(|score| (score - highest).exp());
    scores /= scores.sum();
}
