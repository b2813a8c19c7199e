//! HTML pages as clean Markdown.
