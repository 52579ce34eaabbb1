//! A small program with a dump that is written to fit it.

use std::sync::Arc;

use gdump::{Analysis, Analyzer, Finding};
use gdump_source::GoSource;

const HEAD: &str =
    "package app\nimport (\n\t\"context\"\n\t\"sync\"\n\t\"time\"\n\t\"example.com/app/lk\"\n)\n";
const LK: &str = "package lk\nimport \"sync\"\ntype Mutex struct{ m sync.Mutex }\n\
    func (m *Mutex) Lock() { m.m.Lock() }\nfunc (m *Mutex) Unlock() { m.m.Unlock() }\n\
    type Shared struct{ Mu sync.Mutex }\n";

pub struct Program {
    text: String,
    dump: String,
    goroutines: u32,
}

impl Program {
    /// A line of the code can be named by a last comment such as `//wait`.
    pub fn new(code: &str) -> Self {
        let dump = "goroutine 9000 [running]:\nruntime/pprof.writeGoroutineStacks()\n\t/go/src/runtime/pprof/pprof.go:816 +0x1\n\
            created by main.main in goroutine 1\n\t/b/main.go:8 +0x1\n\n\
            goroutine 1 [select (no cases), 60 minutes]:\nmain.main()\n\t/b/main.go:9 +0x1\n";
        Self { text: format!("{HEAD}{code}\n"), dump: dump.into(), goroutines: 0 }
    }

    pub fn line(&self, name: &str) -> u32 {
        let at =
            self.text.lines().position(|line| line.split("//").skip(1).any(|it| it.trim() == name));
        at.unwrap_or_else(|| panic!("no line is named {name}")) as u32 + 1
    }

    /// Adds a goroutine that has waited ten minutes. Its frames are `Function#line`, innermost
    /// first, and may end in `< Creator#line parent`. The first has the id 5000, the next 5001.
    pub fn with(mut self, state: &str, stack: &str) -> Self {
        let frame = |frame: &str| match frame.split_once('#') {
            Some((function, name)) => {
                (format!("example.com/app.{function}"), format!("/b/app.go:{}", self.line(name)))
            }
            None if frame.starts_with("net/") => {
                (frame.to_owned(), "/go/src/net/http/server.go:5".to_owned())
            }
            None => (frame.to_owned(), "/go/pkg/mod/m@v1.0.0/m.go:5".to_owned()),
        };
        let (frames, creator) = stack.split_once(" < ").unwrap_or((stack, "main.main 1"));
        let mut block = format!("\ngoroutine {} [{state}, 10 minutes]:\n", 5000 + self.goroutines);
        if let Some((owner, method)) = state.strip_prefix("sync.").and_then(|it| it.split_once('.'))
        {
            block += &format!("sync.(*{owner}).{method}(...)\n\t/go/src/sync/sync.go:46\n");
        }
        for (function, place) in frames.split(' ').map(frame) {
            block += &format!("{function}(...)\n\t{place}\n");
        }
        let (creator, parent) = creator.split_once(' ').unwrap();
        let (function, place) = if creator == "main.main" {
            (creator.into(), "/b/main.go:7".into())
        } else {
            frame(creator)
        };
        self.dump +=
            &format!("{block}created by {function} in goroutine {parent}\n\t{place} +0x1\n");
        self.goroutines += 1;
        self
    }

    /// Gives the lock's address to the last goroutine, and arguments to its outermost function.
    pub fn wanting(mut self, lock: &str, arguments: &str) -> Self {
        let call = self.dump.rfind("(...)").unwrap();
        self.dump.replace_range(call..call + "(...)".len(), &format!("({arguments})"));
        let slow = format!(
            "sync.runtime_SemacquireMutex(0x0?)\n\t/go/src/runtime/sema.go:95 +0x1\n\
            sync.(*Mutex).lockSlow({lock})\n\t/go/src/sync/mutex.go:149 +0x1\n"
        );
        self.dump.insert_str(self.dump.rfind("sync.(*Mutex).Lock").unwrap(), &slow);
        self
    }

    pub fn since_start_up(self) -> Self {
        Self { dump: self.dump.replace("10 minutes", "60 minutes"), ..self }
    }

    /// Before any goroutine is added, makes it the runtime's report of a deadlock.
    pub fn all_asleep(self) -> Self {
        Self { dump: "fatal error: all goroutines are asleep - deadlock!\n".into(), ..self }
    }

    pub fn checkout(&self) -> (tempfile::TempDir, Arc<GoSource>) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("lk")).unwrap();
        for (name, text) in
            [("go.mod", "module example.com/app\n"), ("app.go", &self.text), ("lk/lk.go", LK)]
        {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let source = Arc::new(GoSource::new([folder.path()]));
        (folder, source)
    }

    pub fn judged_with(&self, source: &Arc<GoSource>) -> Analysis {
        Analyzer::new()
            .source(source.clone())
            .analyze(gdump::parse(&self.dump).unwrap().dumps.remove(0))
    }

    pub fn judged(&self) -> (Analysis, Arc<GoSource>) {
        let (_folder, source) = self.checkout();
        (self.judged_with(&source), source)
    }

    pub fn without_source(&self) -> Analysis {
        gdump::analyze(gdump::parse(&self.dump).unwrap().dumps.remove(0))
    }

    pub fn finding(&self) -> Finding {
        let (analysis, source) = self.judged();
        assert_eq!(source.misfits(), [""; 0]);
        analysis
            .findings()
            .first()
            .unwrap_or_else(|| panic!("no finding in\n{}", self.text))
            .clone()
    }

    /// Asserts that the first finding has this title, and leads with the line named `bug`.
    #[track_caller]
    pub fn is_named(&self, title: &str) -> Finding {
        let finding = self.finding();
        let lines = (
            finding.look_at.as_ref().and_then(|it| it.line()),
            finding.code.first().map(|it| it.line),
        );
        let bug = Some(self.line("bug"));
        assert_eq!(
            (finding.title.as_str(), lines),
            (title, (bug, bug)),
            "{:#?}\n{}",
            finding.evidence,
            self.text
        );
        assert!(finding.bug.is_some());
        finding
    }

    #[track_caller]
    pub fn accuses_nothing(&self) {
        let finding = self.finding();
        assert_eq!(finding.bug, None, "{}\n{}", finding.title, self.text);
    }
}
