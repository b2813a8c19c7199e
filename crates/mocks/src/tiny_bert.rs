//! A BERT with seeded random weights, in the files that the real model comes in.
//!
//! It knows no meanings, but texts that share words come out closer than texts that share none.

use std::fs;
use std::path::Path;

use serde_json::{Map, json};

const WIDTH: usize = 64;
const INNER_WIDTH: usize = 16;
const LAYERS: usize = 2;
const POSITIONS: usize = 128;

/// Writes the model into `directory`. Words that are not among `words` are all the same to it.
pub fn write(directory: &Path, words: &[&str]) {
    let vocabulary = [&["[PAD]", "[UNK]", "[CLS]", "[SEP]"], words].concat();
    let mut weights = Weights { header: Map::new(), data: Vec::new(), seed: 1 };
    weights.add("embeddings.word_embeddings.weight", &[vocabulary.len(), WIDTH], 0.0, 1.0);
    weights.add("embeddings.position_embeddings.weight", &[POSITIONS, WIDTH], 0.0, 0.1);
    weights.add("embeddings.token_type_embeddings.weight", &[2, WIDTH], 0.0, 0.1);
    weights.add_norm("embeddings.LayerNorm");
    for layer in (0..LAYERS).map(|layer| format!("encoder.layer.{layer}")) {
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            weights.add_linear(&format!("{layer}.attention.{part}"), WIDTH, WIDTH);
        }
        weights.add_norm(&format!("{layer}.attention.output.LayerNorm"));
        weights.add_linear(&format!("{layer}.intermediate.dense"), WIDTH, INNER_WIDTH);
        weights.add_linear(&format!("{layer}.output.dense"), INNER_WIDTH, WIDTH);
        weights.add_norm(&format!("{layer}.output.LayerNorm"));
    }
    let header = serde_json::to_vec(&weights.header).unwrap();
    let config = json!({"num_hidden_layers": LAYERS, "num_attention_heads": 4, "layer_norm_eps": 1e-12});

    fs::create_dir_all(directory).unwrap();
    fs::write(directory.join("config.json"), config.to_string()).unwrap();
    fs::write(directory.join("vocab.txt"), vocabulary.join("\n")).unwrap();
    let length = (header.len() as u64).to_le_bytes();
    fs::write(directory.join("model.safetensors"), [&length[..], &header, &weights.data].concat()).unwrap();
}

struct Weights {
    header: Map<String, serde_json::Value>,
    data: Vec<u8>,
    seed: u64,
}

impl Weights {
    fn add_linear(&mut self, name: &str, inputs: usize, outputs: usize) {
        self.add(&format!("{name}.weight"), &[outputs, inputs], 0.0, 0.15);
        self.add(&format!("{name}.bias"), &[outputs], 0.0, 0.05);
    }

    fn add_norm(&mut self, name: &str) {
        self.add(&format!("{name}.weight"), &[WIDTH], 1.0, 0.1);
        self.add(&format!("{name}.bias"), &[WIDTH], 0.0, 0.05);
    }

    /// Adds a tensor of values within `spread` of `centre`.
    fn add(&mut self, name: &str, shape: &[usize], centre: f32, spread: f32) {
        let start = self.data.len();
        for _ in 0..shape.iter().product() {
            self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let unit = f32::from((self.seed >> 48) as i16) / 32_768.0;
            self.data.extend((centre + spread * unit).to_le_bytes());
        }
        let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, self.data.len()]});
        self.header.insert(name.to_owned(), entry);
    }
}
