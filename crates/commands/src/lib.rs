//! The file, text, search and archive commands.
