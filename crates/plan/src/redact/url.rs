//! The password of a URL's login, which is a secret under any key.

use super::token::{has_token, token};

/// `text` with a token for the password in each `scheme://user:password@host`; None if it has none.
pub fn without_url_passwords(text: &str) -> Option<String> {
    if !text.contains('@') {
        return None;
    }
    let hidden: Vec<_> = text.split("://").enumerate().map(|(at, rest)| hide(rest).filter(|_| at > 0)).collect();
    hidden.iter().any(Option::is_some).then(|| {
        let pieces = text.split("://").zip(&hidden).map(|(plain, hidden)| hidden.as_deref().unwrap_or(plain));
        pieces.collect::<Vec<_>>().join("://")
    })
}

/// `rest` is what follows a scheme.
fn hide(rest: &str) -> Option<String> {
    let authority = rest.split(|c: char| c.is_whitespace() || "/\"'<>".contains(c)).next()?;
    let (login, _) = authority.rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    // A source line names a variable in its place.
    let is_clear =
        !password.is_empty() && !password.contains("${") && !has_token(login) && !login.ends_with(":(sensitive)");
    is_clear.then(|| format!("{user}:{}{}", token(password), &rest[login.len()..]))
}
