use serde::Serialize;

/// A record of the project that was asked.
#[derive(Clone, Debug, Serialize)]
pub struct Cited {
    pub id: String,
    pub kind: &'static str,
    pub status: Option<String>,
    pub date: Option<String>,
    pub text: String,
    /// Relative to the project.
    pub source: String,
}
