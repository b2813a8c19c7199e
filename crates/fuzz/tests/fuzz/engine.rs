//! Runs a check on mutated samples, and reports each way in which it fails with a short input that shows it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use crate::mutate::Random;

/// How many shorter inputs are tried for each failure.
const SHRINK_TRIES: usize = 400;

struct Failure {
    location: String,
    message: String,
}

thread_local! {
    /// `Some` while a case runs.
    static CAUGHT: RefCell<Option<Option<Failure>>> = const { RefCell::new(None) };
}

/// Runs `cases` cases, times `FORGE_FUZZ`, from `FORGE_FUZZ_SEED`. `check` says whether the parser took the input.
pub(crate) fn fuzz(cases: usize, samples: &[Vec<u8>], check: impl Fn(&[u8]) -> bool) {
    let setting = |name| std::env::var(name).map_or(1, |value| value.parse::<usize>().expect("a whole number"));
    let (cases, mut random) = (cases * setting("FORGE_FUZZ"), Random(setting("FORGE_FUZZ_SEED") as u64));
    let (mut taken, mut failures) = (0, BTreeMap::new());
    for case in 0..cases {
        let (sample, donor) = (random.pick(samples), random.pick(samples));
        // The samples come first as they are, so that one which once showed a fault is always tried.
        let input = samples.get(case).cloned().unwrap_or_else(|| random.mutate(sample, donor));
        match attempt(&check, &input) {
            Ok(is_taken) => taken += usize::from(is_taken),
            Err(failure) => {
                failures.entry(failure.location.clone()).or_insert_with(|| report(&check, input, failure));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.into_values().collect::<String>());
    assert!(taken * 20 >= cases, "only {taken} of {cases} inputs got past the parser, so little was checked");
}

/// As [`fuzz`], for a parser of text.
pub(crate) fn fuzz_text(cases: usize, samples: &[Vec<u8>], check: impl Fn(&str) -> bool) {
    fuzz(cases, samples, |input| check(&String::from_utf8_lossy(input)));
}

fn attempt(check: &impl Fn(&[u8]) -> bool, input: &[u8]) -> Result<bool, Failure> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let location = panic.location().map(ToString::to_string).unwrap_or_default();
            let message = panic.payload_as_str().unwrap_or_default().to_owned();
            CAUGHT.with_borrow_mut(|caught| match caught {
                Some(failure) => *failure = Some(Failure { location, message }),
                None => usual(panic),
            });
        }));
    });
    CAUGHT.set(Some(None));
    let outcome = catch_unwind(AssertUnwindSafe(|| check(input)));
    let failure = CAUGHT.take().flatten();
    outcome.map_err(|_| failure.expect("a panic on this thread"))
}

/// Drops ever smaller parts of the input while it still fails in the same place.
fn report(check: &impl Fn(&[u8]) -> bool, mut input: Vec<u8>, mut failure: Failure) -> String {
    let (mut size, mut at) = (input.len().div_ceil(2), 0);
    for _ in 0..SHRINK_TRIES {
        if at >= input.len() {
            (size, at) = (size / 2, 0);
        }
        if size == 0 {
            break;
        }
        let shorter = [&input[..at], &input[(at + size).min(input.len())..]].concat();
        match attempt(check, &shorter) {
            Err(same) if same.location == failure.location => (input, failure) = (shorter, same),
            _ => at += size,
        }
    }
    format!("{}: {}\n  input: b\"{}\"\n\n", failure.location, failure.message, input.escape_ascii())
}

#[test]
#[should_panic(expected = "input: b\"[[\"")]
fn a_fault_is_found_and_its_input_is_cut_down() {
    fuzz_text(2000, &["some ordinary text".into()], |text| !text.contains("[[") || panic!("a planted fault"));
}
