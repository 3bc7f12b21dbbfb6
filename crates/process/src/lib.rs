//! All that a running command sees.
