//! Findings as the workflow commands of GitHub Actions, which shows each on its line.

use std::io::{self, Write};

use gdump::{Finding, Frame, Severity};

use crate::phrases::{details, printable};

/// Writes one annotation for each finding. `locate` gives the path of a frame's file from the root
/// of the repository; a finding whose file it does not know is shown in the run's summary only.
pub fn annotations<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    locate: impl Fn(&Frame) -> Option<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for finding in findings {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        write!(out, "::{level} ")?;
        if let Some((file, line)) =
            finding.look_at.as_ref().and_then(|it| locate(it).zip(it.line()))
        {
            write!(out, "file={},line={line},", property(&file))?;
        }
        write!(
            out,
            "title={}::{}",
            property(&format!("gdump: {}", finding.rule)),
            text(&finding.title)
        )?;
        for (label, detail) in details(finding) {
            write!(out, "%0A{label}: {}", text(&detail))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn text(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(value: &str) -> String {
    text(value).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use gdump::FindingKind;

    use super::*;

    #[test]
    fn no_text_can_end_a_command_or_begin_another() {
        let finding = Finding::new(
            "a,b::c",
            FindingKind::Crash,
            Severity::Error,
            "100%0A\n::stop-commands::x",
        );
        let mut out = Vec::new();
        annotations([&finding], |_| None, &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert!(out.starts_with("::error title=gdump%3A a%2Cb%3A%3Ac::100%250A"), "{out}");
        assert_eq!(out.lines().count(), 1);
    }
}
