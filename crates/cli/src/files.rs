//! Expands the files, folders and globs that users name.

use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, cannot, failure};

/// What `pattern` names, in order: itself if it exists, else the matches of it as a glob below `base`.
pub fn expand(base: &Path, pattern: &Path) -> Result<Vec<PathBuf>, Failure> {
    let literal = base.join(pattern);
    let text = pattern.to_string_lossy();
    match literal.metadata() {
        Ok(_) => return Ok(vec![literal]),
        Err(error) if !text.contains(['*', '?', '[']) => return Err(cannot("read", pattern)(error)),
        Err(_) => {}
    }
    let full = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches = glob::glob_with(&full.to_string_lossy(), options)
        .map_err(|error| failure(format!("bad glob {text}: {}", error.msg)))?;
    let paths = matches.collect::<Result<Vec<_>, _>>().map_err(cannot("search", pattern))?;
    if paths.is_empty() { Err(failure(format!("nothing matches {text}"))) } else { Ok(paths) }
}

/// The files below `folder`, in order, without those in hidden folders and build output.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_build_output = || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !entry.file_type().is_dir() || !(name.starts_with('.') || is_build_output())
    };
    let mut files = Vec::new();
    for entry in
        walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched)
    {
        match entry {
            Ok(entry) => files.extend((!entry.file_type().is_dir()).then(|| entry.into_path())),
            Err(error) if error.loop_ancestor().is_some() => {}
            // A broken link is an error only for a caller that wants a file of that name.
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) => files.push(link.to_owned()),
                None => return Err(cannot("search", folder)(error)),
            },
        }
    }
    Ok(files)
}

/// Reads a file that a checkout chose. It may be a link to a pipe or device, which would never end.
pub fn read_found_file(path: &Path) -> io::Result<Vec<u8>> {
    if path.metadata()?.is_file() {
        planvet_plan::read_file(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}
