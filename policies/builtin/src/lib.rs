//! planvet's built-in rules: an ordinary policy on the public SDK.

mod arguments;
mod cascade;
mod catalogue;
mod compare;
mod forcing;
mod listed;
mod opening;
mod origins;
mod pairing;
mod pattern;
mod promises;
mod protection;
mod quote;
mod recorded;
mod rules;
mod selector;
mod shifts;
mod stack;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use rules::policy;
