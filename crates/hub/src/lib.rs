//! Workspaces, and the notes and questions between them.
