//! planvet's built-in rules: an ordinary policy on the public SDK.

mod compare;
mod rules;
mod text;
