//! Address patterns: only `*` is special, and an address covers all that is below it.

use std::collections::{BTreeSet, HashMap};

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

/// Narrows many patterns down to the few that may cover an address, by the rarest literal piece of each.
pub struct PatternIndex {
    /// The patterns' positions by piece. Those without a piece stand under the empty one.
    by_piece: HashMap<String, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl PatternIndex {
    pub fn new(patterns: &[&str]) -> Self {
        let mut uses = HashMap::new();
        patterns.iter().flat_map(|pattern| pattern.split('*')).for_each(|piece| *uses.entry(piece).or_insert(0) += 1);
        let mut by_piece: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, pattern) in patterns.iter().enumerate() {
            let rarest = pattern.split('*').filter(|piece| !piece.is_empty()).min_by_key(|piece| uses[piece]);
            by_piece.entry(rarest.unwrap_or_default().to_owned()).or_default().push(at);
        }
        Self { lengths: by_piece.keys().map(String::len).collect(), by_piece }
    }

    /// The positions of the patterns whose piece stands in `address`.
    pub fn candidates(&self, address: &str) -> BTreeSet<usize> {
        let pieces = self
            .lengths
            .iter()
            .flat_map(|length| (0..=address.len()).filter_map(move |start| address.get(start..start + length)));
        pieces.filter_map(|piece| self.by_piece.get(piece)).flatten().copied().collect()
    }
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
            assert!(
                !expected || super::PatternIndex::new(&["other", pattern]).candidates(address).contains(&1),
                "{pattern}"
            );
        }
    }
}
