//! Masks the credentials in a program's own words, so that a report can be shared.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "***";
/// What the name of a secret holds, wherever it stands.
const SECRET_NAME: &str = "token|secret|password|passwd|passphrase|credential|authorization|cookie|(?:api|access|private)[_.-]?key";
/// A value that is this long and mixes letters with digits is taken for a token.
const TOKEN_CHARS: usize = 20;

/// Each pattern has the secret as its last group. They apply in turn.
static PATTERNS: LazyLock<[(Regex, fn(&str) -> bool); 9]> = LazyLock::new(|| {
    let pattern = |text: &str| Regex::new(text).expect("a test uses every pattern");
    let always: fn(&str) -> bool = |_| true;
    [
        // `postgres://app:PASSWORD@db`, or what a cut has left of it.
        (pattern(r#"://[^ \t/:@]*:([^ \t"]+)@"#), |text| !starts_with_port(text)),
        (pattern(r#"://[^ \t/:@\[]*:([^ \t"@]+)\.\.\.$"#), |text| !starts_with_port(text)),
        (pattern(r"://([0-9A-Za-z_.-]+)@"), looks_like_token),
        // The MySQL driver's `app:PASSWORD@tcp(db)`.
        (pattern(r"[0-9A-Za-z_]:([^ \t]+)@(?:tcp|unix)\("), always),
        (pattern(r"(?:(?i-u:bearer)|Basic)(?: +|%20|\+)([0-9A-Za-z._~+/=-]+)"), is_no_prose),
        (
            pattern(&format!(
                r#"(?i-u:{SECRET_NAME})[0-9A-Za-z_.-]*(?:=|\\?" ?: ?)(?:\\?"([^"\\]+)|'([^']+)|([^ \t&"'\\,;]+))"#
            )),
            |value| !["Bearer", "Basic", "true", "false", "null"].contains(&value),
        ),
        (
            pattern(
                r#"[?&](?i-u:key|sig|auth|code|jwt|pass|pwd|session|[a-z-]*signature)=([^ \t&"'\\]+)"#,
            ),
            always,
        ),
        (pattern(r"[?&][0-9A-Za-z_.-]+=([0-9A-Za-z_.~%+=-]+)"), looks_like_token),
        // A JSON web token.
        (pattern(r"(eyJ[0-9A-Za-z_-]{8,}\.[0-9A-Za-z_.-]+)"), always),
    ]
});

/// The text with `***` in place of URL passwords, bearer tokens and the values of secrets.
///
/// ```
/// assert_eq!(gdump::secrets::mask("dial postgres://app:hunter2@db"), "dial postgres://app:***@db");
/// ```
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    // Most text has nothing that a pattern needs, and then none is compiled.
    let signs = ["=", "@", "://", "\":", "\" :", "earer", "EARER", "Basic", "eyJ"];
    if !signs.iter().any(|sign| text.contains(sign)) {
        return text;
    }
    for (pattern, is_secret) in PATTERNS.iter() {
        let masked = pattern.replace_all(&text, |found: &Captures<'_>| {
            let whole = found.get_match();
            match found.iter().flatten().last().filter(|secret| is_secret(secret.as_str())) {
                Some(secret) => {
                    let before = &text[whole.start()..secret.start()];
                    format!("{before}{MASK}{}", &text[secret.end()..whole.end()])
                }
                None => whole.as_str().to_owned(),
            }
        });
        if let Cow::Owned(masked) = masked {
            text = masked.into();
        }
    }
    text
}

/// The same for the value of a pprof label, all of which is masked if its key names a secret.
pub fn mask_label<'a>(key: &str, value: &'a str) -> Cow<'a, str> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i-u){SECRET_NAME}")).expect("a test uses it"));
    if NAME.is_match(key) { MASK.into() } else { mask(value) }
}

/// Whether what follows a URL's first colon is `8080/path`.
fn starts_with_port(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < text.len() && rest.starts_with(['/', '?', '#'])
}

fn looks_like_token(text: &str) -> bool {
    text.len() >= TOKEN_CHARS
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(|c: char| c.is_ascii_alphabetic())
}

/// Messages also speak of "a bearer token" and of "Basic auth".
fn is_no_prose(word: &str) -> bool {
    let word = word.trim_end_matches('.').to_lowercase();
    !["token", "tokens", "auth", "authentication", "authorization"].contains(&word.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        for masked in [
            "dial postgres://app:***@db:5432/x: refused",
            "redis://:***@cache",
            "cut at https://admin:***...",
            "open app:***@tcp(db:3306)/shop",
            r#"Put "https://10.0.0.1/apis?watch=1&token=***&x=2": timeout"#,
            "GET /blob?X-Amz-Signature=***&key=***",
            "Authorization: Bearer *** was refused",
            "map[Authorization:[Basic ***]]",
            "host=db password=*** sslmode=off",
            "AWS_SECRET_ACCESS_KEY=***",
            r#"{"api_key": "***", "user": "me"}"#,
            r#"msg="{\"password\":\"***\"}""#,
        ] {
            for secret in ["hunter2", "S3cr.et-x/y"] {
                assert_eq!(mask(&masked.replace(MASK, secret)), masked);
            }
        }
        for masked in ["https://***@github.com/a/b", "/hook?t=***&page=2"] {
            assert_eq!(mask(&masked.replace(MASK, "ghp_0123456789abcdefghij")), masked);
        }
        assert_eq!(mask("postgres://app:p@ss@db/x"), "postgres://app:***@db/x");
        assert_eq!(mask("bad jwt eyJhbGciOiJIUzI1NiJ9.e30.abc"), "bad jwt ***");
        assert_eq!(mask_label("session-token", "two words"), MASK);
    }

    #[test]
    fn text_without_a_secret_stays_as_it_is() {
        for text in [
            "http://registry:5000/@scope/package",
            "ssh://git@github.com/a/b",
            "[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x47e0a5]",
            "failed to get secret: the bearer token has expired",
            "https://10.0.0.1:443/api/v1/pods?limit=500&resourceVersion=0",
            "github.com/a/b@v1.2.3/token.go:12",
        ] {
            assert_eq!(mask(text), text);
        }
        assert_eq!(mask_label("route", "/v1/items"), "/v1/items");
    }
}
