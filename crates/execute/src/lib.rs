//! Proposes GitHub actions, and runs each once.
