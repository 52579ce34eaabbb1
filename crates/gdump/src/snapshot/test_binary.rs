//! What the dump of a test binary says about its tests.

use gdump_parse::{CrashKind, Frame, Producer, WaitClass};

use super::{GroupRef, Snapshot};
use crate::catalog::Role;

impl Snapshot {
    /// The import path of the package whose tests the process runs, if it is a test binary.
    pub fn test_package(&self) -> Option<&str> {
        if !self.groups().any(|group| group.is_test_main() || group.has_role(Role::Test)) {
            return None;
        }
        let outermost_in_tests = |group: GroupRef<'_>| {
            let is_test_file =
                |frame: &Frame| frame.file().is_some_and(|it| it.ends_with("_test.go"));
            Some(group.facts.functions[group.frames.iter().rposition(is_test_file)?])
        };
        // A test that hangs in a cleanup has left its own function.
        let outermost_own = |group: GroupRef<'_>| {
            let frame = group.functions().rposition(|function| function.is_own())?;
            (group.has_role(Role::Test) && !group.is_test_main())
                .then(|| group.facts.functions[frame])
        };
        let function = self
            .groups()
            .find_map(outermost_in_tests)
            .or_else(|| self.groups().find_map(outermost_own))?;
        Some(self.function(function).name.package().trim_end_matches("_test"))
    }

    /// Whether the deadlock that the runtime found is only that of a synctest bubble.
    pub fn has_deadlocked_bubble(&self) -> bool {
        self.dump
            .crash()
            .is_some_and(|it| it.kind == CrashKind::Deadlock && it.message.contains("bubble"))
    }
}

impl GroupRef<'_> {
    /// Whether it is the main goroutine of a test binary.
    pub fn is_test_main(self) -> bool {
        let mut outermost = self.frames.iter().rev().take(3);
        outermost.any(|frame| frame.file().is_some_and(|file| file.ends_with("_testmain.go")))
    }

    /// Whether `go test` gave up while it ran a test, `TestMain` or a package's `init`, or would.
    pub fn has_timed_out(self) -> bool {
        let is_main = || self.goroutine_ids.first().is_some_and(|id| id.is_main());
        let is_proved = self.leaked > 0
            && self.snapshot.dump.producer() == Producer::StillMemory
            && (self.has_role(Role::Test) || self.is_test_main());
        (is_proved || self.snapshot.crashed_with(CrashKind::TestTimeout))
            && (!self.idle || self.class == WaitClass::Runtime)
            && (self.has_role(Role::Test) || is_main())
    }

    /// Whether it keeps its bubble's clock from moving, by a wait that something outside could end.
    pub fn holds_up_its_bubble(self) -> bool {
        let is_durable = |word: &str| {
            word.contains("durable") || word.contains("(synctest)") || word == "synctest"
        };
        let traces = self.members().take(1).map(|first| first.trace());
        let mut words =
            traces.flat_map(|trace| trace.state().into_iter().chain(trace.attributes()));
        let is_durable_by_kind = matches!(self.class, WaitClass::Runtime | WaitClass::Sleep);
        self.is_in_a_bubble() && !is_durable_by_kind && !words.any(is_durable)
    }

    pub fn is_in_a_bubble(self) -> bool {
        let mut attributes = self.members().take(1).flat_map(|first| first.trace().attributes());
        attributes.any(|attribute| attribute.starts_with("synctest"))
    }
}
