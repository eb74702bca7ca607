//! Memoization.
