//! An item that gives cues and checks to an ADR, or to a rule of a rule file. The file's words stand in for the user's.

use forge_base::budget::line;

use super::{Item, Remembered};
use crate::decisions::edit::project_path;
use crate::decisions::letters::overlap;
use crate::decisions::model::MAX_STATEMENT_BYTES;
use crate::decisions::model::ladder::Warrant;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Commitment, EffectKind, Key, Kind, Record, Result, Step, find};

pub(crate) fn of_source(tx: &mut Transaction<'_>, item: &Item) -> Result<Remembered> {
    let source = item.source.as_deref().unwrap_or_default();
    let has_line = |(_, line): &(&str, &str)| line.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    let path = project_path(source.rsplit_once(':').filter(has_line).map_or(source, |(path, _)| path), tx.root)?;
    let quote = line(item.quote.as_deref().unwrap_or_default(), usize::MAX);
    if quote.len() > MAX_STATEMENT_BYTES || !tx.model.document_holds(&path, &quote) {
        let cause = format!(
            "`{}` is not an ADR or rule file of this project that holds the quote; copy one rule's words exactly",
            line(&path, 200)
        );
        return Ok(Remembered::not_kept(item, cause));
    }
    let origin = tx.model.find_in_place(&path, &quote).cloned();
    let has_its_words = |record: &&Record| {
        record.text(Key::Annotates) == Some(&path)
            && overlap(record.text(Key::Excerpt).unwrap_or(record.statement()), &quote)
    };
    let known = match &origin {
        Some(origin) => tx.model.annotation_of(origin),
        None => tx.model.all().filter(has_its_words).find(|record| tx.model.is_live(record)),
    };
    if let Some(known) = known.cloned() {
        return super::append(tx, &known, &item.only_additions());
    }
    // Words that span several rules, or that stand in code, are no record by themselves.
    let origin = origin.unwrap_or_else(|| {
        Record::in_place(Kind::Constraint, &quote, String::new(), &format!("{path}:1"), Commitment::Decided)
    });
    find::require_live(&tx.model, &origin)?;
    create(tx, &origin, &quote, item)
}

pub(super) fn create(tx: &mut Transaction<'_>, origin: &Record, excerpt: &str, item: &Item) -> Result<Remembered> {
    let mut record = Record::new(origin.kind, origin.statement());
    for key in [Key::Cues, Key::Checks] {
        record.add(key, item.edit.texts(key));
    }
    if record.text(Key::Cues).or(record.text(Key::Checks)).is_none() {
        return Ok(Remembered::unchanged(
            tx,
            origin,
            format!("`{}` has it already, and it takes only `cues` and `checks`", origin.path),
        ));
    }
    if origin.is_firm() {
        record.commit(Warrant::FILE);
    }
    record.add(Key::Annotates, origin.document());
    record.add(Key::Excerpt, Some(excerpt).filter(|words| *words != origin.statement()));
    record.add(Key::RelatedFiles, origin.texts(Key::RelatedFiles));
    let record = tx.create(record)?;
    tx.model.link_annotation(&record);
    tx.trace(&record.id, Step::Created, None);
    tx.report(EffectKind::Recorded, &record, "");
    Ok(Remembered::of(tx, &record))
}
