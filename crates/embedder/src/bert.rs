//! The BERT encoder.
//!
//! A batch is one matrix with a row for each token, sentence after sentence. Only attention needs to know where a
//! sentence ends, so there is no padding and no mask.

use std::path::Path;

use candle_core::{D, Error, Result, Tensor};
use serde::Deserialize;

use crate::model::{CONFIG, WEIGHTS};
use crate::weights::Weights;

#[derive(Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    layer_norm_eps: f64,
}

pub(crate) struct Bert {
    config: Config,
    weights: Weights,
}

impl Bert {
    pub(crate) fn open(directory: &Path) -> Result<Self> {
        let config = serde_json::from_slice(&fs_err::read(directory.join(CONFIG))?)
            .map_err(|error| Error::msg(format!("cannot parse `{CONFIG}`: {error}")))?;
        Ok(Self { config, weights: Weights::open(&directory.join(WEIGHTS))? })
    }

    /// For each sentence of token ids, the mean of its tokens' last states.
    pub(crate) fn mean_states(&self, sentences: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let mut states = self.embeddings(sentences)?;
        for layer in 0..self.config.num_hidden_layers {
            states = self.layer(&format!("encoder.layer.{layer}"), &states, sentences)?;
        }
        spans(sentences).map(|(start, length)| states.narrow(0, start, length)?.mean(0)?.to_vec1()).collect()
    }

    fn embeddings(&self, sentences: &[Vec<u32>]) -> Result<Tensor> {
        let positions: Vec<u32> = sentences.iter().flat_map(|sentence| (0..).take(sentence.len())).collect();
        let words = self.weights.rows("embeddings.word_embeddings.weight", &sentences.concat())?;
        let positions = self.weights.rows("embeddings.position_embeddings.weight", &positions)?;
        let segment = self.weights.rows("embeddings.token_type_embeddings.weight", &[0])?;
        self.normalise("embeddings.LayerNorm", &(words + positions)?.broadcast_add(&segment)?)
    }

    fn layer(&self, name: &str, states: &Tensor, sentences: &[Vec<u32>]) -> Result<Tensor> {
        let context = self.attention(&format!("{name}.attention.self"), states, sentences)?;
        let attended = self.output(&format!("{name}.attention.output"), &context, states)?;
        let widened = self.linear(&format!("{name}.intermediate.dense"), &attended)?.gelu_erf()?;
        self.output(&format!("{name}.output"), &widened, &attended)
    }

    fn attention(&self, name: &str, states: &Tensor, sentences: &[Vec<u32>]) -> Result<Tensor> {
        let heads = self.config.num_attention_heads.get();
        let head_width = states.dim(1)? / heads;
        let project = |role: &str| self.linear(&format!("{name}.{role}"), states);
        let (queries, keys, values) = (project("query")?, project("key")?, project("value")?);
        let contexts = spans(sentences).map(|(start, length)| {
            let by_head = |all: &Tensor| {
                all.narrow(0, start, length)?.reshape((length, heads, head_width))?.transpose(0, 1)?.contiguous()
            };
            let scores = (by_head(&queries)?.matmul(&by_head(&keys)?.t()?)? / (head_width as f64).sqrt())?;
            softmax(&scores)?.matmul(&by_head(&values)?)?.transpose(0, 1)?.reshape((length, heads * head_width))
        });
        Tensor::cat(&contexts.collect::<Result<Vec<_>>>()?, 0)
    }

    fn output(&self, name: &str, input: &Tensor, residual: &Tensor) -> Result<Tensor> {
        self.normalise(&format!("{name}.LayerNorm"), &(self.linear(&format!("{name}.dense"), input)? + residual)?)
    }

    fn linear(&self, name: &str, input: &Tensor) -> Result<Tensor> {
        let (weight, bias) = self.weight_and_bias(name)?;
        // The transposed operand gets repacked, and for one sentence the input is far smaller than the weight.
        weight.matmul(&input.t()?)?.t()?.broadcast_add(&bias)
    }

    fn normalise(&self, name: &str, input: &Tensor) -> Result<Tensor> {
        let (weight, bias) = self.weight_and_bias(name)?;
        let centred = input.broadcast_sub(&input.mean_keepdim(1)?)?;
        let deviation = (centred.sqr()?.mean_keepdim(1)? + self.config.layer_norm_eps)?.sqrt()?;
        centred.broadcast_div(&deviation)?.broadcast_mul(&weight)?.broadcast_add(&bias)
    }

    fn weight_and_bias(&self, name: &str) -> Result<(Tensor, Tensor)> {
        Ok((self.weights.tensor(&format!("{name}.weight"))?, self.weights.tensor(&format!("{name}.bias"))?))
    }
}

/// Each sentence's first row and number of rows.
fn spans(sentences: &[Vec<u32>]) -> impl Iterator<Item = (usize, usize)> {
    sentences.iter().scan(0, |next, sentence| Some((std::mem::replace(next, *next + sentence.len()), sentence.len())))
}

fn softmax(scores: &Tensor) -> Result<Tensor> {
    let powers = scores.broadcast_sub(&scores.max_keepdim(D::Minus1)?)?.exp()?;
    powers.broadcast_div(&powers.sum_keepdim(D::Minus1)?)
}
