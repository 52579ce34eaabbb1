//! The options that mean the same on every command.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum};
use gdump::{Filter, GoroutineId, GroupBy, Limits, Severity, Sort};

use super::values;

#[derive(Debug, Args)]
pub struct InputArgs {
    /// Files, folders, archives, cores, http(s) URLs, HOST:PORT, pid/PID, pod/NAME, or a workload
    /// such as deploy/NAME. With - or no input, standard input is read
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Use only the dumps with these numbers, such as 2,3. The first dump found is 1
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub dump: Vec<NonZeroUsize>,
    #[command(flatten)]
    pub take: TakeArgs,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub filter: FilterArgs,
}

/// The options that name inputs.
#[derive(Debug, Args)]
pub struct TakeArgs {
    /// Take dumps from the pods with these labels, such as app=web. For watch, one pod must match
    #[arg(short = 'l', long, value_name = "SELECTOR", value_parser = NonEmptyStringValueParser::new())]
    pub selector: Option<String>,
    /// Run this shell command, and read its output as a dump
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    pub exec: Vec<String>,
}

#[derive(Debug, Clone, Args)]
pub struct ReadArgs {
    /// Read catalog entries, ignores and thresholds from this file [default: ./gdump.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read the program's Go source from this checkout, as evidence and to show it. Can be repeated
    #[arg(long, value_name = "DIR")]
    pub source: Vec<PathBuf>,
    /// Exit with status 2 if an input is cut, damaged or unreadable
    #[arg(long)]
    pub strict: bool,
    /// Use at most this many cores [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub memory: MemoryArgs,
    #[command(flatten)]
    pub pod: PodArgs,
    #[command(flatten)]
    pub http: HttpArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl ReadArgs {
    /// How many threads to read with. More than one a core would only cost memory.
    pub fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        self.threads.unwrap_or(cores).min(cores).get()
    }
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Processes and cores")]
pub struct MemoryArgs {
    /// Stop pid/PID while it is read, to see its running goroutines too, and to prove leaks and deadlocks
    #[arg(long)]
    pub pause: bool,
    /// The program that a core is from [default: where the core says, or beside it]
    #[arg(long, value_name = "FILE")]
    pub exe: Option<PathBuf>,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Pods")]
pub struct PodArgs {
    /// The namespace of the pods [default: kubectl's]
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,
    /// Look for the pods in every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// The container [default: the pod's default container, as for kubectl]
    #[arg(short, long, value_name = "NAME")]
    pub container: Option<String>,
    /// The kubeconfig file [default: kubectl's]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context [default: kubectl's]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The container's pprof port [default: from its spec, else 6060]
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    pub port: Option<u16>,
}

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "URLs")]
pub struct HttpArgs {
    /// Send the header 'Name: value', or each such line of @FILE. Headers never follow a redirect
    /// to another host
    #[arg(short = 'H', long, value_name = "HEADER", hide_short_help = true)]
    pub header: Vec<String>,
    /// Trust the certificate authorities in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub cacert: Option<PathBuf>,
    /// Do not verify the server's certificate, as for one that is self-signed
    #[arg(short = 'k', long, hide_short_help = true)]
    pub insecure: bool,
    /// Present this PEM client certificate
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub cert: Option<PathBuf>,
    /// The certificate's private key [default: in the same file]
    #[arg(long, value_name = "FILE", requires = "cert", hide_short_help = true)]
    pub key: Option<PathBuf>,
    /// Give up on a request, kubectl or an --exec command after this long
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = values::duration, hide_short_help = true)]
    pub timeout: Duration,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// The largest size that a compressed input may expand to [default: 64G]
    #[arg(long, value_name = "SIZE", value_parser = values::size, hide_short_help = true)]
    max_expanded_size: Option<u64>,
    /// How deeply archives and compressed files may be nested, up to 100
    #[arg(long, value_name = "N", default_value = "8", hide_short_help = true)]
    pub max_archive_nesting: u32,
    /// How many layers of log prefixes and escapes may surround a dump [default: 8]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_escape_nesting: Option<u64>,
    /// How long one function name or path may be [default: 64K]
    #[arg(long, value_name = "SIZE", value_parser = values::size, hide_short_help = true)]
    max_token_length: Option<u64>,
    /// How many frames one stack may have [default: 16384]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_frames: Option<u64>,
    /// How many dumps the inputs may hold together [default: 250000]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_dumps: Option<u64>,
    /// How much memory the dumps of one input may take [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = values::size, hide_short_help = true)]
    max_held_size: Option<u64>,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.expanded_size = self.max_expanded_size.unwrap_or(limits.expanded_size);
        limits.escape_nesting = self.max_escape_nesting.unwrap_or(limits.escape_nesting);
        limits.token_length = self.max_token_length.unwrap_or(limits.token_length);
        limits.stack_frames = self.max_frames.unwrap_or(limits.stack_frames);
        limits.dumps = self.max_dumps.unwrap_or(limits.dumps);
        limits.held_size = self.max_held_size.unwrap_or(limits.held_size);
        limits
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Filters (they hide goroutines, but never change a finding)")]
pub struct FilterArgs {
    /// Keep goroutines in this state ('chan send') or class of wait: lock, send, receive, select,
    /// io, waitgroup, cond, ...
    #[arg(long, value_name = "STATE", value_delimiter = ',')]
    pub state: Vec<String>,
    /// Keep those that have waited at least this long, such as 10m or 2h
    #[arg(long, value_name = "TIME", value_parser = values::minutes)]
    min_wait: Option<u32>,
    /// Keep those with a function whose name contains this; * stands for any text
    #[arg(long, value_name = "PATTERN")]
    frame: Vec<String>,
    /// Hide those with a function whose name contains this
    #[arg(long, value_name = "PATTERN")]
    exclude_frame: Vec<String>,
    /// Keep those with a frame whose file:line contains this
    #[arg(long, value_name = "PATTERN")]
    file: Vec<String>,
    /// Hide those with a frame whose file:line contains this
    #[arg(long, value_name = "PATTERN")]
    exclude_file: Vec<String>,
    /// Keep those whose go statement has this in its function or file:line
    #[arg(long, value_name = "PATTERN")]
    creator: Vec<String>,
    /// Keep those that have this pprof label
    #[arg(long, value_name = "KEY[=VALUE]")]
    label: Vec<String>,
    /// Keep the goroutine with this id
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = values::goroutine_id)]
    id: Vec<GoroutineId>,
    /// Keep the group whose id starts with this
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    group: Vec<String>,
    /// Keep those in the finding with this number, fingerprint or rule
    #[arg(long, value_name = "FINDING", value_delimiter = ',')]
    finding: Vec<String>,
    /// Hide those whose wait is known to be normal, unless they are in a finding
    #[arg(long)]
    hide_idle: bool,
}

impl FilterArgs {
    pub fn filter(&self) -> Filter {
        let mut filter = Filter::default();
        filter.states.clone_from(&self.state);
        filter.min_wait_minutes = self.min_wait;
        filter.frames.clone_from(&self.frame);
        filter.exclude_frames.clone_from(&self.exclude_frame);
        filter.files.clone_from(&self.file);
        filter.exclude_files.clone_from(&self.exclude_file);
        filter.creators.clone_from(&self.creator);
        filter.labels.clone_from(&self.label);
        filter.ids.clone_from(&self.id);
        filter.groups.clone_from(&self.group);
        filter.findings.clone_from(&self.finding);
        filter.hide_idle = self.hide_idle;
        filter
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Grouping")]
pub struct GroupingArgs {
    /// What makes goroutines one group: lines, functions, top-frame, creator, package, label[=KEY]
    #[arg(long, value_name = "WHAT", default_value = "lines", value_parser = values::group_by)]
    pub group_by: GroupBy,
    /// The order of the groups
    #[arg(long, value_enum, default_value = "count")]
    pub sort: Order,
}

#[derive(Debug, Clone, Args)]
pub struct OutputArgs {
    /// Write to this file; - means standard output, which is the default
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// When to use colour. With auto, only on a terminal and if NO_COLOR is not set
    #[arg(long, value_enum, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Do not send long output on a terminal through $GDUMP_PAGER, $PAGER or less
    #[arg(long, hide_short_help = true)]
    pub no_pager: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Order {
    Count,
    Wait,
}

impl From<Order> for Sort {
    fn from(order: Order) -> Self {
        match order {
            Order::Count => Self::Count,
            Order::Wait => Self::Wait,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Level {
    Error,
    Warning,
    Note,
    /// A warning, an error, or a verdict that cannot rule a fault out
    Unknown,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Self {
        match level {
            Level::Error => Self::Error,
            Level::Warning | Level::Unknown => Self::Warning,
            Level::Note => Self::Note,
        }
    }
}
