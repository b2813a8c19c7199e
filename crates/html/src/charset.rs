//! From a page's bytes to its text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, REPLACEMENT, UTF_8, WINDOWS_1252, X_USER_DEFINED};

/// The standard says 1,024, but browsers also honour a declaration that comes after a long comment or script.
const DECLARATION_BYTES: usize = 16 << 10;
const GUESS_BYTES: usize = 256 << 10;

/// Decodes by the first of: a byte order mark, the `charset` of the `Content-Type` header, the page's own
/// declaration, UTF-8 if the bytes are that, and a guess.
pub fn decode(bytes: &[u8], header_charset: Option<&str>) -> String {
    let header = header_charset.and_then(|label| for_label(label.trim().trim_matches(['"', '\''])));
    let encoding = match header.or_else(|| declared_encoding(bytes)) {
        // Servers and templates often claim Latin-1 for UTF-8, and real Latin-1 is next to never valid UTF-8.
        Some(encoding) if encoding == WINDOWS_1252 && str::from_utf8(bytes).is_ok() => UTF_8,
        // A server that says UTF-8 of every file is wrong about a page that is not, and says so itself.
        Some(encoding) if encoding == UTF_8 && !is_mostly_utf8(bytes) => declared_encoding(bytes).unwrap_or(UTF_8),
        Some(encoding) => encoding,
        None if is_mostly_utf8(bytes) => UTF_8,
        None => guess(bytes),
    };
    // This lets a byte order mark overrule the encoding.
    encoding.decode(bytes).0.into_owned()
}

/// The encoding that a `<meta>` or an XML declaration near the top names.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]).to_ascii_lowercase();
    let mut parts = head.split("<!--");
    let uncommented = parts.next().into_iter().chain(parts.filter_map(|part| Some(part.split_once("-->")?.1)));
    let tags = uncommented.flat_map(|part| part.split('<')).filter_map(|tag| tag.split('>').next());
    let declared = |opening: &str, key: &str| {
        tags.clone().filter(|tag| tag.starts_with(opening)).find_map(|tag| {
            let value = tag.split(key).skip(1).find_map(|rest| rest.trim_start().strip_prefix('='))?;
            for_label(value.trim_start_matches(['"', '\'', ' ']).split(['"', '\'', ' ', '\n', ';', '/']).next()?)
        })
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared("meta", "charset").or_else(|| declared("?xml", "encoding")).map(Encoding::output_encoding)
}

/// Whether a few stray bytes were pasted into UTF-8, as opposed to the whole text being in another encoding.
pub fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let valid = || bytes.utf8_chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    str::from_utf8(bytes).is_ok() || bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count() <= valid()
}

/// The likeliest legacy encoding.
pub fn guess(bytes: &[u8]) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(GUESS_BYTES)], rest.len() <= GUESS_BYTES);
    detector.guess(None, Utf8Detection::Deny)
}

fn for_label(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label(label.as_bytes()).filter(|encoding| ![REPLACEMENT, X_USER_DEFINED].contains(encoding))
}
