//! The styles and scripts that the Inspector and `forge ui` share.

/// Design tokens, light and dark, and the components built from them.
pub const BASE_CSS: &str = include_str!("../../web/shared/base.css");

/// ES modules by file name. They import each other as `./NAME`, so serve them from one folder.
///
/// `dom.js` builds elements from text only, and `graph.js` draws a graph that `layout.js` places.
pub const SHARED_MODULES: [(&str, &str); 3] = [
    ("dom.js", include_str!("../../web/shared/dom.js")),
    ("layout.js", include_str!("../../web/shared/layout.js")),
    ("graph.js", include_str!("../../web/shared/graph.js")),
];
