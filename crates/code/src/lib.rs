//! The code index and the Cortex bridge.
