//! What a dump cannot show, so that the verdict claims no more than it knows.

use super::Model;
use crate::display::duration;
use crate::{CrashKind, Format, Producer};

pub(crate) fn of(model: &Model) -> Vec<String> {
    let dump = &model.dump;
    let is_crash = dump.crash().is_some_and(|crash| crash.kind != CrashKind::Quit);
    let uptime = model.clock.uptime;

    let by_format = match (dump.producer(), dump.format()) {
        (Producer::LeakProfile, _) => Some("This profile lists only the goroutines that the runtime proved leaked. Take /debug/pprof/goroutine?debug=2 to see the rest.".into()),
        (_, Format::ProfileText | Format::ProfileProto) => Some("A profile has no ids, waiting times or creators, so stuck and idle goroutines look alike. Take /debug/pprof/goroutine?debug=2.".into()),
        (Producer::Goleak, _) => Some("goleak lists only the goroutines that the test left behind.".into()),
        (Producer::Ginkgo, _) => Some("Ginkgo shows only some goroutines. Send the test SIGQUIT to see them all.".into()),
        (Producer::Delve, _) => Some("Delve shows no waiting times or creators. Take /debug/pprof/goroutine?debug=2.".into()),
        _ if is_crash && model.total == 1 => Some("Only the crashing goroutine was printed. GOTRACEBACK=all prints the others.".into()),
        _ if is_crash => None,
        _ if model.total == 1 => Some("There is only one goroutine, as from debug.Stack. Take /debug/pprof/goroutine?debug=2 to see them all.".into()),
        _ if uptime == 0 => Some("No goroutine shows a waiting time: the process is young, or has not collected garbage. Take another dump in a few minutes and run `gdump diff`.".into()),
        _ if uptime <= model.thresholds().leak_minutes => Some(format!("The longest wait is {}, too short to tell a slow leak from start-up. Take another dump later and run `gdump diff`.", duration(uptime))),
        _ => None,
    };
    let cut = dump
        .is_cut()
        .then(|| "The dump is cut, so goroutines are missing, perhaps the guilty one.".to_owned());
    by_format.into_iter().chain(cut).collect()
}
