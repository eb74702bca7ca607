//! Sends an errframe error to Sentry, with its whole path.
