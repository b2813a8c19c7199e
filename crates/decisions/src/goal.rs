//! The goal and the scope, which share one file.

use forge_store::time;

use crate::effect::What;
use crate::error::Result;
use crate::extract::{Proposal, Standing};
use crate::gist::Gist;
use crate::memos::{Extractor, Step};
use crate::model::render::GOAL_PATH;
use crate::place::born;
use crate::work::Work;
use crate::{Key, Kind, Model, Record};

const SUCCESS_WORDS: &[&str] = &["success", "succeed", "erfolg", "成功"];

/// Once there is a goal, a sentence about success adds to it, and another goal needs more than the classifier's word.
pub(crate) fn aim(model: &Model, mut proposal: Proposal) -> Proposal {
    let Some(goal) = model.goal().filter(|goal| !goal.statement().is_empty()) else { return proposal };
    let said = proposal.record.statement().to_owned();
    let is_chosen = proposal.extractor == Extractor::Command || !proposal.record.id.is_empty();
    if said.is_empty() || Gist::of(&said).is_within(&Gist::of(goal.statement())) && !is_chosen {
        proposal.record.set_statement(goal.statement());
    } else if proposal.extractor != Extractor::Command
        && SUCCESS_WORDS.iter().any(|word| said.to_lowercase().contains(word))
    {
        if !matches!(proposal.standing, Standing::Doubtful { .. }) {
            proposal.record.set_statement(goal.statement());
            proposal.record.add(Key::SuccessCriteria, [said]);
        }
    } else if !is_chosen && (proposal.extractor == Extractor::BuiltIn || proposal.warrant().is_none()) {
        return proposal.doubted(format!("it would replace the goal {}", goal.cited()));
    }
    proposal
}

pub(crate) fn set(work: &mut Work<'_>, proposal: &Proposal) -> Result<()> {
    let in_its_file = || work.model.all().find(|record| record.kind == Kind::Goal && record.path == GOAL_PATH);
    let Some(old) = work.model.goal().or_else(in_its_file).cloned() else {
        let goal = work.create(born(proposal))?;
        work.trace(&goal.id, Step::Created, Some(proposal));
        report(work, &Record::new(Kind::Goal, ""), &goal);
        return Ok(());
    };
    let mut goal = old.clone();
    let is_new = !proposal.record.statement().is_empty() && proposal.record.statement() != old.statement();
    if is_new || !old.stored_state().is_live() {
        // A new goal starts from its own commitment, and keeps the scope.
        goal = born(proposal);
        (goal.id, goal.path) = (old.id.clone(), old.path.clone());
        for key in [Key::Created, Key::SuccessCriteria, Key::InScope, Key::OutOfScope, Key::AntiGoals] {
            goal.add(key, old.texts(key).filter(|_| old.stored_state().is_live()));
        }
        goal.add(if old.statement().is_empty() { Key::Created } else { Key::Corrected }, [time::format(work.now())]);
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
    work.update(&goal)?;
    work.trace(&goal.id, if is_new { Step::Corrected } else { Step::Repeated }, Some(proposal));
    report(work, &old, &goal);
    Ok(())
}

fn report(work: &mut Work<'_>, old: &Record, goal: &Record) {
    let lists = [(Key::SuccessCriteria, "success"), (Key::InScope, "in scope"), (Key::OutOfScope, "out of scope")];
    let added = lists.iter().flat_map(|(key, label)| {
        let new = goal.texts(*key).filter(|item| old.texts(*key).all(|known| known != *item));
        new.map(move |item| format!("{label}: {item}"))
    });
    let added = added.collect::<Vec<_>>().join("; ");
    match goal {
        _ if goal == old => work.report(What::Repeated, goal, ""),
        _ if goal.statement() == old.statement() => work.report(What::Extended, goal, added),
        _ if old.statement().is_empty() || !old.stored_state().is_live() => work.report(What::Recorded, goal, added),
        _ => work.report(
            What::Corrected,
            goal,
            format!("it said \"{}\"", forge_search::budget::line(old.statement(), 200)),
        ),
    }
}
