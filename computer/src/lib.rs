//! The private desktop.
