//! Rented machines.
