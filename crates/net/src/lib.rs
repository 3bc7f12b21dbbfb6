//! The network policy and its clients.
