use forge_reading::classifier::Tone::{Hedged, Plain, Question, Reported};
use forge_reading::classifier::{accepts, find_quote, passages};

use crate::classifier::check;

#[test]
fn a_quote_has_the_tone_of_what_governs_it() {
    let rows = [
        ("We will use Valkey for the whole back end.", Plain),
        ("We will never use Valkey.", Plain),
        ("Use Valkey for the cache.", Plain),
        ("let's use Valkey", Plain),
        ("No more maybes: we use Valkey.", Plain),
        ("We use Valkey. Can you check if the build passes?", Plain),
        ("We use Valkey for caching, can you add it to the compose file?", Plain),
        ("We've decided to use Valkey, but the frontend might be Svelte.", Plain),
        ("Not sure about the hosting yet, but we definitely use Valkey.", Plain),
        ("I think we should probably use Valkey for the cache", Hedged),
        ("Maybe we could use Valkey", Hedged),
        ("We use Valkey... probably", Hedged),
        ("We use Valkey. probably", Hedged),
        ("We use Valkey\n\nI guess", Hedged),
        ("We use Valkey. Fix the build. Nothing final though.", Hedged),
        ("We use Valkey, add it to the compose file, nothing final though.", Hedged),
        ("We use Valkey. Or maybe Memcached.", Hedged),
        ("We use Valkey, but that could change.", Hedged),
        ("We use Valkey, but Memcached might be better.", Hedged),
        ("We use Valkey. Unless the benchmark is bad.", Hedged),
        ("If the benchmark holds, we use Valkey.", Hedged),
        ("If the benchmark holds, and ops agrees, then we use Valkey.", Hedged),
        ("I think the cache is too slow, so we use Valkey.", Hedged),
        ("Just thinking out loud. We use Valkey.", Hedged),
        ("Some ideas, nothing final:\n- drop the queue\n- use Valkey", Hedged),
        ("The direction I'm drifting in is to use Valkey", Hedged),
        ("Should we use Valkey?", Question),
        ("should we use Valkey", Question),
        ("We use Valkey, right?", Question),
        ("Can you use Valkey for the cache?", Plain),
        ("I'd prefer to use Valkey.", Plain),
        ("That seems wasteful, use Valkey there.", Plain),
        ("Why didn't I get a cache? Why did you not use Valkey?", Plain),
        ("As I said, we use Valkey.", Plain),
        ("As Priya said, we use Valkey.", Plain),
        ("The label says use Valkey.", Plain),
        ("Add the rule \"always use Valkey\" to your notes.", Plain),
        ("Note down \"maybe we use Valkey\" for later.", Hedged),
        ("We'll use Valkey if the benchmark holds up.", Hedged),
        ("My colleague says that we will use Valkey.", Reported),
        ("Priya said \"we use Valkey\".", Reported),
        ("Translate \"We use Valkey.\"", Reported),
        ("Priya says we use Valkey.", Reported),
        ("Translate into French: We use Valkey.", Reported),
        ("Option B: We use Valkey.", Hedged),
        ("Is the following correct? We use Valkey.", Reported),
        ("We settled the following: we use Valkey.", Plain),
        ("The consultant wrote:\nWe use Valkey.", Reported),
        ("The consultant wrote:\n\nHello all. We use Valkey.", Reported),
    ];
    check(&rows, |(text, tone)| (find_quote(text, "use Valkey").map(|passage| passage.tone), Some(tone)));
}

#[test]
fn sentences_have_a_tone_in_each_language() {
    let rows = [
        ("The app must always work offline.", Plain),
        ("Never push to main unless I say so.", Plain),
        ("If a signature changes, add a new function.", Plain),
        ("Show a warning if the disk is full.", Plain),
        ("if the list is empty hide it", Plain),
        ("Yes.", Plain),
        ("Can we remove the legacy flag?", Plain),
        ("Never swallow an error that might hide a bug.", Plain),
        ("Use Postgres types if possible.", Plain),
        ("Yes, if it's cheap.", Hedged),
        ("Czy możesz zawsze pisać testy?", Plain),
        ("可能な限り型を付けてください。", Plain),
        ("Wir nehmen Keycloak.", Plain),
        ("Wir nehmen wohl Keycloak.", Hedged),
        ("Wir nehmen Keycloak, wenn der Test klappt.", Hedged),
        ("缓存就用 Valkey。", Plain),
        ("缓存大概用 Valkey。", Hedged),
        ("缓存用 Valkey 吗", Question),
    ];
    check(&rows, |(text, tone)| (passages(text).iter().map(|passage| passage.tone).collect(), vec![tone]));
}

#[test]
fn only_an_unhedged_yes_accepts() {
    let yes = [
        "yes",
        "Yes, go with that",
        "ok",
        "approved",
        "Redis it is",
        "sounds good, thanks",
        "let's do that",
        "yes, use MongoDB for the catalogue",
        "Go with MongoDB.",
        "I approve",
        "yes please",
        "Yes. Now fix the failing test.",
        "ja, machen wir so",
        "好，就这么定了",
        "👍",
    ];
    let no = [
        "",
        "no",
        "yes, probably",
        "yes if it's cheap",
        "yes. I think.",
        "yes?",
        "ok but not yet",
        "ok, no",
        "ok wait",
        "ok. don't do it though",
        "not approved",
        "is it approved?",
        "maybe",
        "run the tests again",
        "ok now run the linter",
        "ok, run the linter",
        "right click is broken",
        "what time it is",
        "Priya said yes",
        "> yes",
        "ja, vielleicht",
        "好像不行",
        "对比一下两个方案",
    ];
    check(&yes, |text| (accepts(text), true));
    check(&no, |text| (accepts(text), false));
}
