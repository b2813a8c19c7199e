//! Reads the labelled turns in `data/`.

use std::error::Error;
use std::fs;
use std::ops::Range;
use std::path::Path;

use forge_reading::classifier::training::Label;
use serde_json::Value;

pub(crate) struct Turn {
    pub(crate) text: String,
    pub(crate) previous: Option<String>,
    pub(crate) label: Label,
    /// The parts that last, in bytes. A lasting turn with none lasts as a whole, or in a part that is not marked.
    pub(crate) marked: Vec<(Range<usize>, Label)>,
}

pub(crate) fn load(folder: &Path) -> Result<Vec<Turn>, Box<dyn Error>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut turns = Vec::new();
    for path in paths {
        let parse = match path.extension().and_then(|extension| extension.to_str()) {
            Some("txt") => from_text,
            Some("jsonl") => from_json,
            _ => continue,
        };
        for (index, line) in fs::read_to_string(&path)?.lines().enumerate().filter(|(_, line)| !line.is_empty()) {
            turns.push(parse(line).ok_or_else(|| format!("{}:{}: not a labelled turn", path.display(), index + 1))?);
        }
    }
    Ok(turns)
}

pub(crate) fn label(code: &str) -> Option<Label> {
    Some(match code {
        "N" => Label::Noise,
        "D" => Label::Decision,
        "C" => Label::Constraint,
        "R" => Label::Rejection,
        "L" => Label::Leaning,
        "X" => Label::Open,
        "G" => Label::Goal,
        "K" => Label::Correction,
        "KL" => Label::BackToLeaning,
        "KX" => Label::BackToOpen,
        _ => return None,
    })
}

fn from_text(line: &str) -> Option<Turn> {
    let mut fields = line.split(" ||| ").map(|field| field.replace("\\n", "\n"));
    let own_label = label(&fields.next()?)?;
    let source = fields.next()?;
    let mut pieces = source.split('⟦');
    let mut text = pieces.next()?.to_owned();
    let mut marked = Vec::new();
    for piece in pieces {
        let (inside, after) = piece.split_once('⟧')?;
        let relabelled = inside.split_once(": ").and_then(|(code, rest)| Some((label(code)?, rest)));
        let (part_label, inside) = relabelled.unwrap_or((own_label, inside));
        marked.push((text.len()..text.len() + inside.len(), part_label));
        text.extend([inside, after]);
    }
    Some(Turn { text, previous: fields.next(), label: own_label, marked })
}

fn from_json(line: &str) -> Option<Turn> {
    let row: Value = serde_json::from_str(line).ok()?;
    let label = match (row["class"].as_str()?, row["commitment"].as_str()) {
        ("noise", _) => Label::Noise,
        ("decision", _) => Label::Decision,
        ("constraint", _) => Label::Constraint,
        ("rejection", _) => Label::Rejection,
        ("goal", _) => Label::Goal,
        ("exploration", Some("leaning")) => Label::Leaning,
        ("exploration", _) => Label::Open,
        ("correction", Some("leaning")) => Label::BackToLeaning,
        ("correction", Some("exploring")) => Label::BackToOpen,
        ("correction", _) => Label::Correction,
        _ => return None,
    };
    let previous = row["previous"].as_str().map(str::to_owned);
    Some(Turn { text: row["text"].as_str()?.to_owned(), previous, label, marked: Vec::new() })
}
