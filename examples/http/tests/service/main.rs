//! Sends requests to the service, on loopback ports that the tests bind, and reads its log.

mod client;
mod outages;
mod program;
mod service;
mod statuses;
