//! Provider versions from `.terraform.lock.hcl`.

use std::collections::BTreeMap;

use crate::Error;

/// Maps each provider's source, such as `registry.terraform.io/hashicorp/aws`, to its locked version.
pub fn read_lock_file(text: &str) -> Result<BTreeMap<String, String>, Error> {
    let body = hcl_edit::parser::parse_body(text.trim_start_matches('\u{feff}')).map_err(|error| {
        Error::new(format!("line {}: not valid HCL", error.location().line())).help("run `init` to write it again")
    })?;
    let versions = body.get_blocks("provider").filter_map(|block| {
        let version = block.body.get_attribute("version")?.value.as_str()?;
        Some((block.labels.first()?.as_str().to_owned(), version.to_owned()))
    });
    Ok(versions.collect())
}
