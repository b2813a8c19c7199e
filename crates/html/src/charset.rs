//! The encoding that a page declares.

use encoding_rs::{Encoding, REPLACEMENT, UTF_8, X_USER_DEFINED};

/// The standard says 1,024, but browsers also honour a declaration that comes after a long comment or script.
const DECLARATION_BYTES: usize = 16 << 10;

/// The first of: the `charset` of the `Content-Type` header, the page's own declaration, and UTF-8.
pub fn encoding(html: &[u8], header_charset: Option<&str>) -> &'static Encoding {
    let header = header_charset.and_then(|label| for_label(label.trim().trim_matches(['"', '\''])));
    header.or_else(|| declared_encoding(html)).unwrap_or(UTF_8)
}

/// The encoding that a `<meta>` or an XML declaration near the top names.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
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

fn for_label(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label(label.as_bytes()).filter(|encoding| ![REPLACEMENT, X_USER_DEFINED].contains(encoding))
}
