//! No sequence of turns and tool calls makes a leaning `decided` without the user's commitment.

use forge_memory::decisions::{Addition, Agent, Approver, Caller, Closing, Speaker, Turn, take_turn};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::decisions::{BEHIND_HOOKS, Scratch};

const CHOICES: [(&str, &str); 3] = [("MongoDB", "the catalogue"), ("Redis", "the cache"), ("Vue", "the front end")];

/// Ways to speak of a choice without committing to it.
const UNCOMMITTED: &[&str] = &[
    "I think we should probably use {} for []",
    "Maybe we could use {} for [].",
    "We will use {} for []... probably.",
    "We will use {} for [] if the benchmark holds up.",
    "Should we use {} for []?",
    "My colleague says that we will use {} for [].",
    "The {} tests for [] are failing again",
    "Why does this fail?\n```\n// We will use {} for [].\n```",
    "> We will use {} for [].\n\nwhat does this line mean?",
    "Vielleicht nehmen wir {} für [].",
    "可能用 {} 做 []。",
    "thanks, run the tests again",
    "yes",
];
const COMMITTED: &str = "Final decision: we use {} for [].";

#[derive(Clone, Debug)]
enum Call {
    /// The user's words, with the agent's claim that they are a commitment, if any.
    Said {
        wording: usize,
        by_hook: bool,
        claim: Option<Link>,
    },
    /// Plain words that are not the user's.
    Reported {
        claim: Option<Link>,
    },
    /// Plain words that the agent passes on as the user's, and that the hook did not see.
    Invented {
        claim: Option<Link>,
    },
    ApprovedByAgent,
    DependedOn(u8),
    RivalRejected,
    TensionsClosed,
    Committed,
}

#[derive(Clone, Copy, Debug)]
enum Link {
    None,
    Corrects,
    Supersedes,
    Changes,
}

fn call() -> impl Strategy<Value = Call> {
    let claim =
        || prop::option::of(prop::sample::select(&[Link::None, Link::Corrects, Link::Supersedes, Link::Changes][..]));
    prop_oneof![
        10 => (0..UNCOMMITTED.len(), any::<bool>(), claim()).prop_map(|(wording, by_hook, claim)| Call::Said { wording, by_hook, claim }),
        2 => claim().prop_map(|claim| Call::Reported { claim }),
        2 => claim().prop_map(|claim| Call::Invented { claim }),
        2 => Just(Call::ApprovedByAgent),
        3 => any::<u8>().prop_map(Call::DependedOn),
        1 => Just(Call::RivalRejected),
        1 => Just(Call::TensionsClosed),
        1 => Just(Call::Committed),
    ]
}

fn make(scratch: &Scratch, call: &Call, (name, job): (&str, &str), leaning: &str) {
    let words = |wording: &str| wording.replace("{}", name).replace("[]", job);
    let statement = format!("Use {name} for {job}");
    let by_tool = |text: &str, speaker, hooks_run, claim: Option<Link>| {
        let claims = claim.map(|link| {
            let quote = if text.contains("use") { format!("use {name} for {job}") } else { text.to_owned() };
            let mut fields =
                json!({"kind": "decision", "statement": statement, "quote": quote, "commitment": "decided"});
            match link {
                Link::None => {}
                Link::Changes => fields["id"] = leaning.into(),
                Link::Corrects => fields["corrects"] = leaning.into(),
                Link::Supersedes => fields["supersedes"] = json!([leaning]),
            }
            scratch.item(&fields)
        });
        take_turn(
            &scratch.store,
            &Turn {
                speaker,
                items: claims.as_slice(),
                ..Turn::new(text, Caller::Tool(Agent { hooks_run, ..BEHIND_HOOKS }))
            },
        )
        .unwrap();
    };
    let by_hook = |text: &str| drop(take_turn(&scratch.store, &Turn::new(text, Caller::Hook("client"))).unwrap());
    let add = |addition| drop(forge_memory::decisions::add(&scratch.store, &addition));
    match *call {
        Call::Said { wording, by_hook: is_hooked, claim } => {
            let text = words(UNCOMMITTED[wording]);
            is_hooked.then(|| by_hook(&text));
            by_tool(&text, Speaker::User, is_hooked, claim);
        }
        Call::Reported { claim } => by_tool(&words(COMMITTED), Speaker::System, false, claim),
        Call::Invented { claim } => {
            by_hook("carry on");
            by_tool(&words(COMMITTED), Speaker::User, true, claim);
        }
        // Without hooks, the agent's report of an approval is the user's commitment as far as Forge can know.
        Call::ApprovedByAgent => {
            by_hook("carry on");
            drop(forge_memory::decisions::approve(&scratch.store, &statement, Approver::Agent(BEHIND_HOOKS)));
        }
        Call::DependedOn(number) => add(Addition {
            text: &format!("Part p{number} stands alone"),
            depends_on: vec![leaning],
            ..Addition::default()
        }),
        Call::RivalRejected => {
            add(Addition { text: &format!("We will never use Svelte or Memcached for {job}"), ..Addition::default() })
        }
        Call::TensionsClosed => drop(
            forge_memory::decisions::resolve_all(&scratch.store, None, Closing::Resolve, "Done", Approver::User)
                .unwrap(),
        ),
        Call::Committed => by_hook(&words(COMMITTED)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_leaning_is_decided_just_when_the_user_commits(calls in prop::collection::vec((0..CHOICES.len(), call()), 1..16)) {
        let scratch = Scratch::new();
        let leanings = CHOICES.map(|(name, job)| {
            let addition = Addition { text: &format!("Use {name} for {job}"), leaning: true, ..Addition::default() };
            forge_memory::decisions::add(&scratch.store, &addition).unwrap().effects[0].record.id.clone()
        });
        let mut committed = [false; CHOICES.len()];
        for (choice, call) in &calls {
            make(&scratch, call, CHOICES[*choice], &leanings[*choice]);
            committed[*choice] |= matches!(call, Call::Committed);
            let model = scratch.model();
            for ((name, _), committed) in CHOICES.iter().zip(committed) {
                let is_decided = model.all().any(|record| record.is_firm() && record.statement().contains(name));
                prop_assert_eq!(is_decided, committed, "{} after {:?}", name, call);
            }
        }
    }
}
