//! Locates planvet's findings in the sources and writes its reports.
