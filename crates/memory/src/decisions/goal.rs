//! The goal and the scope, which share one file.

use forge_base::time;

use crate::decisions::effect::EffectKind;
use crate::decisions::error::Result;
use crate::decisions::extract::Proposal;
use crate::decisions::gist::Gist;
use crate::decisions::memos::{Extractor, Step};
use crate::decisions::model::render;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Key, Kind, Model, Record};

const SUCCESS_WORDS: &[&str] = &["success", "succeed", "erfolg", "成功"];

/// Each scope has at most one goal.
fn of_scope<'a>(model: &'a Model, new: &Record) -> Option<&'a Record> {
    model.live(Kind::Goal).into_iter().find(|goal| goal.scope == new.scope)
}

/// Once there is a goal, another one adds to it. Only a command, or a change that names the goal, replaces it.
pub(crate) fn aim(model: &Model, mut proposal: Proposal) -> Proposal {
    let is_chosen = proposal.extractor == Extractor::Command || !proposal.record.id.is_empty();
    let is_built_in = proposal.extractor == Extractor::BuiltIn;
    let goal = if is_built_in { model.goal() } else { of_scope(model, &proposal.record) };
    let Some(goal) = goal.filter(|goal| !goal.statement().is_empty()) else { return proposal };
    let said = proposal.record.statement().to_owned();
    let replaces = proposal.record.texts(Key::Supersedes).any(|id| id == goal.id);
    proposal.record.clear(Key::Supersedes);
    if said.is_empty() || Gist::of(&said).is_within(&Gist::of(goal.statement())) && !is_chosen && !replaces {
        proposal.record.set_statement(goal.statement());
    } else if is_chosen || replaces {
        return proposal;
    } else if is_built_in || proposal.warrant().is_none() {
        return proposal.doubted(format!("it would replace the goal {}", goal.cited()));
    } else {
        let is_about_success = SUCCESS_WORDS.iter().any(|word| said.to_lowercase().contains(word));
        proposal.record.set_statement(goal.statement());
        proposal.record.set_reason("");
        proposal.record.add(if is_about_success { Key::SuccessCriteria } else { Key::InScope }, [said]);
    }
    proposal
}

pub(crate) fn set(tx: &mut Transaction<'_>, proposal: &Proposal) -> Result<()> {
    let path = render::path(&proposal.record);
    let in_its_file = || tx.model.all().find(|record| record.kind == Kind::Goal && record.path == path);
    let Some(old) = of_scope(&tx.model, &proposal.record).or_else(in_its_file).cloned() else {
        let goal = tx.create(proposal.to_record())?;
        tx.trace(&goal.id, Step::Created, Some(proposal));
        report(tx, &Record::new(Kind::Goal, ""), &goal);
        return Ok(());
    };
    let mut goal = old.clone();
    let is_new = !proposal.record.statement().is_empty() && proposal.record.statement() != old.statement();
    if is_new || !old.stored_state().is_live() {
        // A new goal starts from its own commitment, and keeps the scope.
        goal = proposal.to_record();
        (goal.id, goal.path) = (old.id.clone(), old.path.clone());
        for key in [Key::Created, Key::SuccessCriteria, Key::InScope, Key::OutOfScope, Key::AntiGoals] {
            goal.add(key, old.texts(key).filter(|_| old.stored_state().is_live()));
        }
        goal.add(if old.statement().is_empty() { Key::Created } else { Key::Corrected }, [time::format(tx.now())]);
    } else {
        goal.absorb(&proposal.record);
        let says_the_goal = proposal
            .record
            .texts(Key::SuccessCriteria)
            .chain(proposal.record.texts(Key::InScope))
            .chain(proposal.record.texts(Key::OutOfScope))
            .next()
            .is_none();
        proposal
            .warrant()
            .filter(|_| says_the_goal && !old.is_firm())
            .into_iter()
            .for_each(|warrant| goal.commit(warrant));
    }
    tx.update(&goal)?;
    tx.trace(&goal.id, if is_new { Step::Corrected } else { Step::Repeated }, Some(proposal));
    report(tx, &old, &goal);
    Ok(())
}

fn report(tx: &mut Transaction<'_>, old: &Record, goal: &Record) {
    let lists = [(Key::SuccessCriteria, "success"), (Key::InScope, "in scope"), (Key::OutOfScope, "out of scope")];
    let added = lists.iter().flat_map(|(key, label)| {
        let new = goal.texts(*key).filter(|item| old.texts(*key).all(|known| known != *item));
        new.map(move |item| format!("{label}: {item}"))
    });
    let added = added.collect::<Vec<_>>().join("; ");
    match goal {
        _ if goal == old => tx.report(EffectKind::Repeated, goal, ""),
        _ if goal.statement() == old.statement() => tx.report(EffectKind::Extended, goal, added),
        _ if old.statement().is_empty() || !old.stored_state().is_live() => {
            tx.report(EffectKind::Recorded, goal, added)
        }
        _ => tx.report(
            EffectKind::Corrected,
            goal,
            format!("it said \"{}\"", forge_base::budget::line(old.statement(), 200)),
        ),
    }
}
