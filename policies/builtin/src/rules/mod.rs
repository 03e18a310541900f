//! The list of rules. A rule is one file here, named after its id, and one line below.
//!
//! A rule's `DOCS` have these headings, in this order: `## What it does`, `## Why it matters`, `## Example`,
//! `## Fix` and, where there are any, `## Settings` and `## References`.

macro_rules! rules {
    ($($file:ident::$rule:ident,)*) => {
        $(pub mod $file;)*
        planvet_sdk::export_policy!("builtin", [$($file::$rule),*]);
    };
}

rules! {
    // Order and address
    list_reorder_replace::ListReorderReplace,
    // Updates that do nothing
    // State
    // Drift
    // Destruction
    // The plan itself
}
