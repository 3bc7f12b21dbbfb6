//! The bash language.
