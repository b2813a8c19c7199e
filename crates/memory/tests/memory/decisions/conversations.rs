//! What depends on hooks and on time.

use forge_memory::decisions::{
    Addition, Approver, Caller, Candidate, Conversation, Error, Evidence, Kind, Said, Speaker, Turn, approve, take_turn,
};
use serde_json::json;

use crate::decisions::{BEHIND_HOOKS, Scratch};

fn hook(scratch: &Scratch, text: &str, previous: Option<&str>) {
    take_turn(&scratch.store, &Turn { previous, ..Turn::new(text, Caller::Hook("client")) }).unwrap();
}

fn latest(scratch: &Scratch) -> Conversation {
    scratch.store.read_with(|_, memos| Conversation::latest(memos)).unwrap().1.unwrap()
}

#[test]
fn where_hooks_run_an_approval_needs_a_later_prompt_that_accepts_it() {
    let scratch = Scratch::new();
    forge_memory::decisions::add(
        &scratch.store,
        &Addition { text: "Use MongoDB for the catalogue", leaning: true, ..Addition::default() },
    )
    .unwrap();
    for (text, previous) in [("yes", Some("Shall I run the tests?")), ("yes, maybe", Some("Is MongoDB settled?"))] {
        hook(&scratch, text, previous);
        assert!(
            matches!(approve(&scratch.store, "MongoDB", Approver::Agent(BEHIND_HOOKS)), Err(Error::NotAccepted(_))),
            "{text}"
        );
    }
    // Too long for the hook to act on by itself.
    hook(&scratch, &format!("Yes, MongoDB. {}", "Then carry on with the import script. ".repeat(8)), None);
    assert!(!scratch.model().live(Kind::Decision)[0].is_firm());
    let id = scratch.model().live(Kind::Decision)[0].id.clone();
    approve(&scratch.store, &id, Approver::Agent(BEHIND_HOOKS)).unwrap();
    let model = scratch.model();
    assert!(model.get(&id).is_some_and(|record| record.is_firm() && record.evidence() == Evidence::UserWords));
}

#[test]
fn a_prompt_that_comes_by_hook_and_by_tool_counts_once() {
    let scratch = Scratch::new();
    let text = "We will use Stripe for all payments. Now fix the build.";
    hook(&scratch, text, None);
    let claim = json!({"kind": "decision", "statement": "Payments go through Stripe", "quote": "use Stripe", "topic": "payments"});
    let turn = Turn {
        items: &[scratch.item(&claim)],
        ..Turn::new("We will use Stripe for all payments.", Caller::Tool(BEHIND_HOOKS))
    };
    assert!(take_turn(&scratch.store, &turn).unwrap().captured_earlier.is_some());
    assert_eq!(scratch.model().live(Kind::Decision).len(), 1);
    assert_eq!((latest(&scratch).id.as_str(), latest(&scratch).turns), ("client", 1));
}

#[test]
fn a_long_silence_ends_a_conversation() {
    let scratch = Scratch::new();
    for (minutes, turns) in [(0, 1), (230, 2), (230, 3), (241, 1)] {
        scratch.wait(minutes);
        take_turn(&scratch.store, &Turn::new("run the tests", Caller::Command)).unwrap();
        assert_eq!(latest(&scratch).turns, turns);
    }
}

#[test]
fn candidates_and_turns_that_back_no_record_lapse() {
    let scratch = Scratch::new();
    hook(&scratch, "We will use Vue for the whole front end.", None);
    let reported =
        Turn { speaker: Speaker::System, ..Turn::new("We will use Stripe for all payments.", Caller::Command) };
    take_turn(&scratch.store, &reported).unwrap();
    let kept = || {
        let read =
            scratch.store.read_with(|_, memos| Ok((Candidate::pending(memos)?.len(), memos.newest::<Said>(9)?.len())));
        read.unwrap().1
    };
    scratch.wait(29 * 24 * 60);
    assert_eq!(kept(), (1, 2));
    scratch.wait(2 * 24 * 60);
    assert_eq!(kept(), (0, 1));
}
