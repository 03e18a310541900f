//! Takes addresses apart at their instance keys, which may hold dots, quotes and brackets.

/// The address in pieces: each instance key with its brackets, and the text between the keys.
///
/// ```
/// let pieces: Vec<_> = planvet_sdk::address::split(r#"module.net["a]"].aws_subnet.b[0]"#).collect();
/// assert_eq!(pieces, ["module.net", r#"["a]"]"#, ".aws_subnet.b", "[0]"]);
/// ```
pub fn split(address: &str) -> impl Iterator<Item = &str> {
    let mut rest = address;
    std::iter::from_fn(move || {
        let end = if rest.starts_with('[') { key_end(rest) } else { rest.find('[') };
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        (!piece.is_empty()).then_some(piece)
    })
}

fn key_end(text: &str) -> Option<usize> {
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b']' if !quoted => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// The address of the block that declares an instance.
///
/// ```
/// assert_eq!(planvet_sdk::address::without_keys("module.net[1].aws_subnet.a[0]"), "module.net.aws_subnet.a");
/// ```
pub fn without_keys(address: &str) -> String {
    split(address).filter(|piece| !piece.starts_with('[')).collect()
}
