//! Regular expressions, globs, printf and time formats, written once.
