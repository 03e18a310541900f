use planvet_sdk::path_text;
use planvet_sdk::prelude::*;

use crate::compare::reordered;
use crate::text::listing;

pub struct ListReorderReplace;

impl Rule for ListReorderReplace {
    type Settings = ();
    const ID: &str = "list-reorder-replace";
    const SUMMARY: &str = "A resource is replaced only because a list changed order";

    fn check_change(change: &Change, cx: &Context<Self>) {
        let paths = &change.replace_paths;
        if !paths.is_empty() && paths.iter().all(|path| reordered(&change.before.get(path), &change.after.get(path))) {
            let lists = listing(paths.iter().map(|path| path_text(path)));
            cx.report(Finding::new(format!("Only the order of {lists} changed")).at(&change.address));
        }
    }
}
