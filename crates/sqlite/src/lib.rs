//! SQLite on the virtual filesystem.
