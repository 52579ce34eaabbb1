//! Masks the credentials in a program's own words, so that a report can be shared.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "***";
/// What the name of a secret holds, wherever it stands.
const SECRET_NAME: &str = "token|secret|password|passwd|passphrase|credential|authorization|cookie|(?:api|access|private)[_.-]?key";
/// Go's JSON encoder writes `&` as `\u0026`.
const QUERY_KEY_START: &str = r"(?:[?&]|\\u0026|&amp;)";
/// A value that is this long and mixes letters with digits is taken for a token.
const TOKEN_CHARS: usize = 20;

type IsSecret = fn(&str) -> bool;

/// Each pattern has the secret as its last group. They apply in turn.
static PATTERNS: LazyLock<[(Regex, IsSecret); 13]> = LazyLock::new(|| {
    let pattern = |text: &str| Regex::new(text).expect("a test uses every pattern");
    let always: IsSecret = |_| true;
    [
        // `postgres://app:PASSWORD@db`, or what a cut has left of it.
        (pattern(r#"://[^ \t/:\["]*:([^ \t"]+)@"#), |text| !starts_with_port(text)),
        (pattern(r#"://[^ \t/:@\[]*:([^ \t"@]+)\.\.\.$"#), |text| !starts_with_port(text)),
        (pattern(r"://([0-9A-Za-z_.-]+)@"), looks_like_token),
        // The MySQL driver's `app:PASSWORD@tcp(db)`.
        (pattern(r"[0-9A-Za-z_]:([^ \t]+)@(?:tcp|unix)\("), always),
        (pattern(r"(?:(?i-u:bearer)|Basic)(?:[ \t]+|%20|\+)([0-9A-Za-z._~+/=-]+)"), is_no_prose),
        // The header with any other scheme.
        (
            pattern(
                r"(?i-u:authorization: ?\[?(?:basic|token|apikey|negotiate)) ([0-9A-Za-z._~+/=-]+)",
            ),
            |text| !is_word(text),
        ),
        (
            pattern(&format!(
                r#"(?i-u:{SECRET_NAME})[0-9A-Za-z_.-]*(?:=|\\?["'] ?: ?(?:\[\]string\{{|\[)?)(?:\\?"([^"\\]+)|'([^']+)|([^ \t&"'\\,;]+))"#
            )),
            is_value,
        ),
        // A struct or a map as `fmt` prints it: `{Password:VALUE}`, `map[X-Api-Key:[VALUE]]`.
        (
            pattern(&format!(
                r#"(?i-u:{SECRET_NAME}):(?:\[\]string\{{|\[)?(?:\\?"([^"\\]+)|([^ \t"\\,\[\]{{}}]+))"#
            )),
            |value| is_value(value) && !is_rest_of_address(value),
        ),
        // A header, a line of YAML or a flag. Errors go on with words there, as in `token: expired`.
        (pattern(&format!(r#"(?i-u:{SECRET_NAME}): +(?:\\?")?([^ \t"\\,]+)"#)), |value| {
            mixes_letters_and_digits(value) && !value.contains(':')
        }),
        (pattern(&format!(r"(?:^| )--?[a-z-]*(?:{SECRET_NAME}) +([^ \t-][^ \t]*)")), always),
        (
            pattern(&format!(
                r#"{QUERY_KEY_START}(?i-u:key|sig|auth|code|jwt|pass|pwd|session|[a-z-]*signature)=([^ \t&"'\\]+)"#,
            )),
            always,
        ),
        (
            pattern(&format!("{QUERY_KEY_START}[0-9A-Za-z_.-]+=([0-9A-Za-z_.~%+=-]+)")),
            looks_like_token,
        ),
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
    let signs = "= @ :// bearer basic eyj token secret pass credential authorization cookie key";
    let lower = text.to_ascii_lowercase();
    if !signs.split(' ').any(|sign| lower.contains(sign)) {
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
    text.len() >= TOKEN_CHARS && mixes_letters_and_digits(text)
}

fn mixes_letters_and_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic())
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_lowercase())
}

/// Whether what follows a secret's name is the secret itself.
fn is_value(text: &str) -> bool {
    !["Bearer", "Basic", "true", "false", "null", "<nil>", MASK].contains(&text)
}

/// Whether the name was that of a host, a scheme or a user: `vault-token:8200`, `token:***@host`.
fn is_rest_of_address(text: &str) -> bool {
    let port = text.split(['/', ':']).next().unwrap_or(text);
    port.parse::<u16>().is_ok() || text.starts_with("//") || text.starts_with(MASK)
}

/// Messages also speak of "a bearer token" and of "Basic auth".
fn is_no_prose(word: &str) -> bool {
    let word = word.trim_end_matches('.').to_lowercase();
    !["token", "tokens", "auth", "authentication", "authorization"].contains(&word.as_str())
}

/// Masks a warning, which can quote a panic's message, a command or an argument.
#[doc(hidden)]
pub fn mask_warning(warning: &mut gdump_parse::Warning) {
    for text in [&mut warning.source, &mut warning.message] {
        *text = mask(text).into_owned();
    }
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
            "{'password': '***'}",
            "config {Host:db Password:*** User:me}",
            r#"&main.Config{Token:"***", Port:1}"#,
            "map[Accept:[*/*] X-Api-Key:[***]]",
            r#"http.Header{"Cookie":[]string{"***"}}"#,
            "X-Auth-Token: *** was refused",
            "Authorization: token ***",
            "exec db --password *** --verbose",
            r#"{"err":"Get https://api/x?a=1\u0026key=***\u0026b=2"}"#,
            "postgres://me@corp:***@db/x",
            "https://x-access-token:***@github.com/a/b",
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
            "failed to refresh token: x509: certificate has expired",
            "Get http://vault-token:8200/v1: dial tcp vault-token:8200: refused",
            "authorization: token expired",
        ] {
            assert_eq!(mask(text), text);
        }
        assert_eq!(mask_label("route", "/v1/items"), "/v1/items");
    }
}
