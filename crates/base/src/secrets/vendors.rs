//! Secrets that their own shape gives away. The prefixes and lengths follow the rules of gitleaks, with room for
//! tokens that were cut short or have grown.

use std::ops::Range;

use super::text::{REACH, head, offset, run, skip};
use super::{Scan, shapes};

/// No token has a shorter first word.
const SHORTEST: usize = 16;
const BASE64: &str = "+/=";
const URL_SAFE: &str = "_-";
const DOTTED: &str = "_-.=";

/// Prefixes, the signs that the rest can hold beside letters and digits, and its least length.
#[rustfmt::skip]
const FORMATS: &[(&[&str], &str, usize)] = &[
    // Code hosts, registries and CI
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "rubygems_", "CLOJARS_", "AKCp", "cmVmd"], "", 30),
    (&["github_pat_", "sgp_", "squ_", "sqp_", "sqa_", "pypi-", "dckr_pat_"], URL_SAFE, 26),
    (&["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "glft-", "glffct-", "glimt-", "gloas-", "glsoat-", "glagent-",
        "GR1348941"], DOTTED, 20),
    // Models
    (&["sk-"], URL_SAFE, 20),
    (&["hf_", "api_org_", "gsk_", "pplx-", "xai-", "r8_"], "", 30),
    (&["ABSK", "bedrock-api-key-"], BASE64, 60),
    // Clouds and databases
    (&["AIza", "GOCSPX-", "HRKU-", "fo1_", "sha256~", "tk-us-", "dnkey-"], URL_SAFE, 28),
    (&["ya29.", "hvs.", "hvb.", "pscale_tkn_", "pscale_pw_", "pscale_oauth_", "dp.pt.", "dp.st."], DOTTED, 24),
    (&["dop_v1_", "doo_v1_", "dor_v1_", "dapi", "pul-", "pnu_", "sbp_", "ico-"], "", 32),
    (&["LTAI"], "", 16),
    (&["fm1a_", "fm1r_", "fm2_", "ops_eyJ", "eyJrIjoi", "glc_", "sntrys_"], "+/=_", 32),
    (&["AGE-SECRET-KEY-1"], "", 50),
    // Payment and shops
    (&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], "", 10),
    (&["whsec_"], BASE64, 24),
    (&["shpat_", "shpca_", "shppa_", "shpss_", "shippo_live_", "shippo_test_", "EZAK", "EZTK"], "", 30),
    (&["sq0atp-", "sq0csp-", "FLWSECK_TEST-", "FLWSECK-", "duffel_live_", "duffel_test_"], URL_SAFE, 22),
    // Messages, monitoring and other services
    (&["xoxa-", "xoxb-", "xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], "-", 10),
    (&["SG.", "dt0c01.", "ATATT3", "tfp_"], DOTTED, 40),
    (&["xkeysib-", "PMAK-", "glsa_", "fio-u-"], URL_SAFE, 40),
    (&["lin_api_", "ntn_", "sntryu_", "rdme_", "p8e-"], "", 32),
    (&["NRAK-", "NRII-"], "-", 27),
    (&["EAAC", "EAAM"], "", 100),
];

pub(super) fn find(scan: &mut Scan<'_>, word: Range<usize>) {
    let text = scan.text;
    if text[word.clone()].ends_with("--BEGIN") {
        let begin = word.end - "BEGIN".len();
        let start = begin - text[..begin].bytes().rev().take(5).take_while(|byte| *byte == b'-').count();
        return private_key(scan, start);
    }
    // Some prefixes end in a sign that ends the word, and base64 can have one early.
    if word.len() < SHORTEST && !text[word.end..].starts_with(['+', '/', '~', ':']) {
        return;
    }
    for at in word.clone() {
        let bytes = text.as_bytes();
        let starts_a_part =
            bytes[at].is_ascii_alphanumeric() && (at == word.start || !bytes[at - 1].is_ascii_alphanumeric());
        if starts_a_part
            && !scan.is_hidden(at)
            && let Some((prefix, signs)) = format(head(&text[at..], REACH))
        {
            let token = run(&text[at..], |c| c.is_ascii_alphanumeric() || prefix.contains(c) || signs.contains(c));
            scan.hide(at..at + token.trim_end_matches('.').len());
        }
    }
}

fn token<'a>(text: &'a str, signs: &str) -> &'a str {
    run(text, |c| c.is_ascii_alphanumeric() || signs.contains(c))
}

/// If a token starts `text`: its prefix, and the signs of its rest.
fn format(text: &str) -> Option<(&'static str, &'static str)> {
    let first = *text.as_bytes().first()?;
    let prefixed = FORMATS.iter().find_map(|(prefixes, signs, shortest)| {
        let prefix = prefixes.iter().find(|prefix| prefix.as_bytes()[0] == first && text.starts_with(**prefix))?;
        let rest = token(head(&text[prefix.len()..], shortest + 40), signs);
        // A prefix also starts names made of words, and examples.
        let is_example = rest.contains("xxxxxx") || rest.contains("XXXXXX");
        let is_mixed = [char::is_uppercase, char::is_lowercase, char::is_numeric].iter().all(|is| rest.contains(is));
        let is_token = shapes::is_random(rest, *shortest) || is_mixed && rest.len() >= *shortest && *prefix != "sk-";
        (is_token && !is_example).then_some((*prefix, *signs))
    });
    prefixed.or_else(|| unprefixed(text).map(|signs| ("", signs)))
}

fn unprefixed(text: &str) -> Option<&'static str> {
    let first = token(text, "");
    let rest = &text[first.len()..];
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let follows =
        |sign: &str, signs, shortest| rest.strip_prefix(sign).is_some_and(|rest| token(rest, signs).len() >= shortest);
    let is_aws = first.len() == 20
        && ["AKIA", "ASIA", "ABIA", "ACCA"].iter().any(|prefix| first.starts_with(prefix))
        && !first.contains(char::is_lowercase)
        && !first.ends_with("XXXX");
    let is_twilio = first.len() == 34 && first.strip_prefix("SK").is_some_and(is_hex);
    let is_mailchimp = first.len() == 32 && is_hex(first) && follows("-us", "", 1);
    let is_mailgun = first == "key" && follows("-", "", 32) && is_hex(token(&rest[1..], "")) && !follows("-", "", 33);
    let is_telegram = first.len() >= 8 && first.parse::<u64>().is_ok() && follows(":A", URL_SAFE, 34);
    let is_azure = first.len() == 5 && first.ends_with('Q') && follows("~", "_~.-", 31);
    let is_airtable = first.len() == 17 && first.starts_with("pat") && follows(".", "", 64);
    let is_terraform = first.len() == 14 && follows(".atlasv1.", URL_SAFE, 60);
    if is_aws || is_twilio {
        Some("")
    } else if is_mailchimp || is_mailgun {
        Some("-")
    } else if is_telegram {
        Some(":_-")
    } else if is_azure {
        Some("_~.-")
    } else {
        (is_airtable || is_terraform || is_jwt(text) || is_discord(text)).then_some(DOTTED)
    }
}

fn is_jwt(text: &str) -> bool {
    text.starts_with("eyJ") && {
        let header = token(text, URL_SAFE);
        header.len() >= 10 && text[header.len()..].strip_prefix('.').is_some_and(|rest| token(rest, DOTTED).len() >= 10)
    }
}

fn is_discord(text: &str) -> bool {
    text.starts_with(['M', 'N', 'O']) && {
        let parts: Vec<&str> = token(text, DOTTED).trim_end_matches('.').split('.').collect();
        matches!(parts[..], [id, time, mac] if (23..=28).contains(&id.len())
            && (6..=7).contains(&time.len())
            && shapes::is_random(id, 23)
            && shapes::is_random(mac, 27))
    }
}

/// A PEM block. One that was cut short has no closing line; its base64 lines go all the same.
fn private_key(scan: &mut Scan<'_>, start: usize) {
    let text = scan.text;
    let Some(mut at) = boundary(text, start, "BEGIN") else { return };
    let mut end = None;
    loop {
        // In a quoted string, line ends are escaped.
        let mut next = skip(text, at, " \t\r\n>");
        for _ in 0..8 {
            let escape = ["\\\\n", "\\n", "\\r"].into_iter().find(|escape| text[next..].starts_with(escape));
            next = skip(text, next + escape.map_or(0, str::len), " \t");
        }
        let line = token(&text[next..], BASE64);
        let after = next + line.len();
        if let Some(close) = boundary(text, next, "END") {
            end = end.map(|_| close);
            break;
        } else if end.is_none() && at < start + REACH && is_header(&text[next..]) {
            at = next + run(head(&text[next..], 100), |c| !"\n\\\"".contains(c)).len();
        } else if line.len() >= 16 || !line.is_empty() && at < end.unwrap_or(start) + REACH && is_last(text, after) {
            (at, end) = (after, Some(after));
        } else {
            break;
        }
    }
    if let Some(end) = end {
        scan.hide(start..end);
    }
}

fn is_header(line: &str) -> bool {
    ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"].iter().any(|header| line.starts_with(header))
}

/// Whether the closing line follows, perhaps after the checksum of a PGP key.
fn is_last(text: &str, at: usize) -> bool {
    let rest = head(&text[at..], 40);
    rest.find("-----END").is_some_and(|close| rest[..close].trim().len() <= 9)
}

/// The end of `-----BEGIN RSA PRIVATE KEY-----`, if such a line starts at `at`.
fn boundary(text: &str, at: usize, word: &str) -> Option<usize> {
    let rest = head(&text[at..], 80).strip_prefix("----")?.trim_start_matches('-').strip_prefix(word)?;
    let label = run(rest, |c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' ');
    let dashes = run(head(&rest[label.len()..], 5), |c| c == '-');
    (label.contains("PRIVATE KEY") && !dashes.is_empty()).then(|| offset(text, dashes) + dashes.len())
}
