//! Checks changes against what was ruled out.
