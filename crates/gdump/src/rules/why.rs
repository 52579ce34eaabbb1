//! The answers to the three questions about one group, for whoever asks why it got its verdict.

use super::Context;
use super::phrases::{doing, whereabouts};
use crate::evidence::Progress;
use crate::infer::{Level, Lifecycle, modifiers_of};
use crate::snapshot::GroupRef;

pub(crate) fn why(context: Context<'_>, group: GroupRef<'_>) -> Vec<String> {
    let inference = context.inference;
    let activity = inference.activity(group);
    let lifecycle = match activity.lifecycle {
        Lifecycle::Service => "a service, which never ends",
        Lifecycle::Owned => "owned, and ends with its owner",
        Lifecycle::Job => "a job, which should end soon",
        Lifecycle::Unknown => "not known",
    };
    let progress = match inference.progress(group) {
        Progress::Unknown => "is not known to have waited for minutes",
        Progress::Moving => "is moving",
        Progress::Unmoved(_) => "has not moved since the dump before",
        Progress::Stalled(_) => "has waited for minutes",
        Progress::Never(_) => "nothing can wake it",
    };
    let mut lines = vec![
        format!("what it is for: {lifecycle}, since {}", activity.grounds),
        format!(
            "is it stuck: it is {}, and {progress}; a long wait of this kind is {}",
            doing(group, inference),
            name(activity.level())
        ),
    ];
    for modifier in modifiers_of(group, inference) {
        lines
            .push(format!("modifier {} ({:+}): {}", modifier.name, modifier.step, modifier.reason));
    }
    let chain = inference.chain_of(group.index).map_or(Level::Normal, |chain| chain.concern.level);
    lines.push(format!(
        "level: {} by itself, and {} with its chain",
        name(inference.concern(group).level),
        name(chain)
    ));
    let link = inference.link(group.index);
    for sign in link.iter().chain(inference.candidates(group.index)) {
        let who = whereabouts(context.snapshot.group(sign.members.group), sign.members, inference);
        let (row, what) = (
            sign.signal.row(),
            if link.is_some() { "it probably waits for" } else { "a candidate is" },
        );
        lines.push(format!("why: {what} {who}, by the signal {}: {}", row.name, row.reason));
    }
    if chain > Level::Normal
        && link.is_none()
        && !activity.wait.is_outside()
        && !activity.wait.is_at_work()
    {
        lines.push("why: whom it waits for is not known".into());
    }
    lines
}

fn name(level: Level) -> &'static str {
    match level {
        Level::Normal => "normal",
        Level::Unexplained => "unexplained",
        Level::Suspicious => "suspicious",
        Level::Alarm => "an alarm",
    }
}
