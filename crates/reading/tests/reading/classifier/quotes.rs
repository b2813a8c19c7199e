use forge_reading::classifier::{Tone, find_quote};

use crate::classifier::check;

fn tone(text: &str, quote: &str) -> Option<Tone> {
    find_quote(text, quote).map(|passage| passage.tone)
}

#[test]
fn a_quote_is_found_as_agents_write_it() {
    let list = "House rules:\n1. Keep handlers thin\n2. Name tests after behaviour\n3. Log in English";
    let rows = [
        ("Fix the build.  We’ll use\n“Valkey” for the **cache**.", "we'll USE \"valkey\" for the cache."),
        (list, "1. Keep handlers thin\n2. Name tests after behaviour"),
        (list, "1. Keep handlers thin 2. Name tests after behaviour"),
        (list, "Keep handlers thin; name tests after behaviour"),
        (list, "- Keep handlers thin\n- Log in English"),
        ("Rules\n    1. keep handlers thin\n\t• log in English", "keep handlers thin, log in English"),
        ("Rules\n-- keep handlers thin", "keep handlers thin"),
        ("Rules\n\n    keep handlers thin", "keep handlers thin"),
        ("Keep handlers thin, as we did last spring, and log in English.", "Keep handlers thin … log in English"),
        ("Keep handlers thin. Lunch now. Log in English.", "Keep handlers thin. [...] Log in English."),
        ("Keep handlers thin. Lunch now. Log in English.", "Keep handlers thin. Log in English."),
        ("Call `load_env()` once, at the start", "call load_env() once"),
        ("Always call it \"work order\" in the UI", "work order"),
        (
            "Never write loops like\n```\nfor(;;) {}\n```\nin handlers",
            "Never write loops like ``` for(;;) {} ``` in handlers",
        ),
        ("```\nx = 1\n``` and never shadow a name", "never shadow a name"),
        ("ERRORS GO TO STDERR", "errors go to stderr"),
        ("Zawsze używaj ŚCIEŻEK względnych.", "używaj ścieżek względnych"),
        ("ログは必ず英語で書いてください。", "必ず英語で書いて"),
        ("로그는 항상 영어로 작성하세요", "항상 영어"),
        ("Всегда пиши тесты.", "всегда пиши тесты"),
    ];
    check(&rows, |(text, quote)| (tone(text, quote), Some(Tone::Plain)));
    assert_eq!(find_quote("Fix the build. Thanks.", "fix the build").unwrap().sentence, "Fix the build.");
}

#[test]
fn other_words_are_not_found() {
    let text =
        "We'll use Valkey for the cache. We can't write C++ before 1.5 is out.\n```\nship on Fridays and at night\n```";
    let quotes = [
        "",
        " . ",
        "we will use Kafka",
        "alkey",
        "use Valkey for the cache and the queue",
        "the cache … use Valkey",
        "we can",
        "write C#",
        "before 15",
        "We'll use Valkey … ship on Fridays",
        "out ship on Fridays and at night",
    ];
    check(&quotes, |quote| (tone(text, quote), None));
}

#[test]
fn a_quote_is_found_beside_a_big_paste() {
    let pastes = ["Some pasted page goes on and on.\n", "12:00:01 keep handlers thin\n", "word "];
    check(&pastes, |unit| {
        let paste = unit.repeat(100_000 / unit.len());
        (tone(&format!("{paste}\n\nKeep handlers thin.\n\n{paste}"), "keep handlers thin"), Some(Tone::Plain))
    });
}

#[test]
fn several_sentences_have_one_tone() {
    let rows = [
        ("Why would a handler need SQL? Keep handlers thin.", Tone::Plain),
        ("Valkey or Memcached? The build is green.", Tone::Question),
        ("Keep handlers thin. Maybe we drop the queue.", Tone::Hedged),
        ("Priya says that we will use Valkey. Run the tests.", Tone::Hedged),
    ];
    check(&rows, |(text, wanted)| (tone(text, text), Some(wanted)));
}
