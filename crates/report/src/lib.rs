//! Locates planvet's findings in the sources and writes its reports.

mod cure;
mod fold;
mod format;
mod listing;
mod locate;
mod model;
mod summary;
mod text;

pub use cure::fix_text;
pub use format::{Format, Style, UnknownFormat, render, step_summary};
pub use locate::{ModuleFacts, is_configuration_file, locate, parse_hcl};
pub use model::*;
pub use text::terminal_safe;
