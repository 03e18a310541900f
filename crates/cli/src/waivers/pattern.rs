//! Address patterns: only `*` is special, and an address covers all that is below it.

/// `address`, and each resource and module that it lies in.
pub fn enclosing(address: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    let cuts = address.char_indices().filter(move |(_, c)| {
        quoted ^= *c == '"' && !escaped;
        escaped = *c == '\\' && !escaped;
        !quoted && matches!(c, '.' | '[')
    });
    cuts.map(|(at, _)| &address[..at]).chain([address])
}

/// Whether `pattern` names `address`, or a resource or module that it lies in.
pub fn covers(pattern: &str, address: &str) -> bool {
    enclosing(address).any(|part| matches(pattern, part))
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn brackets_and_quotes_are_literal() {
        for (pattern, address, expected) in [
            ("aws_subnet.a[0]", "aws_subnet.a[0]", true),
            ("aws_subnet.a[0]", "aws_subnet.a0", false),
            ("aws_subnet.a[1]", "aws_subnet.a[10]", false),
            ("aws_subnet.a", "aws_subnet.a[3]", true),
            ("aws_subnet.a", "aws_subnet.ab", false),
            ("aws_subnet.a", "module.x.aws_subnet.a", false),
            ("module.x", r#"module.x["eu"].aws_subnet.a"#, true),
            (r#"module.x["*"].*"#, r#"module.x["eu.1"].aws_subnet.a"#, true),
            (r#"module.x["*"].*"#, "module.x[0].aws_subnet.a", false),
            ("*.main", r#"aws_vpc.other["a.main.b"]"#, false),
            ("a*a", "a", false),
        ] {
            assert_eq!(covers(pattern, address), expected, "{pattern} on {address}");
        }
    }
}
