//! planvet's built-in rules: an ordinary policy on the public SDK.

mod arguments;
mod cascade;
mod catalogue;
mod compare;
mod forcing;
mod origins;
mod pairing;
mod promises;
mod quote;
mod rules;
mod shifts;
mod text;
