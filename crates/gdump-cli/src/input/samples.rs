//! The samples that `watch --save` keeps: the response as it came, with its time in the name.

use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use gdump::{Contents, Timestamp};

const NAME_FORMAT: &str = "goroutines-%Y%m%dT%H%M%S%.3fZ";

/// Writes a sample whole or not at all, and never over another file.
pub fn save(folder: &Path, time: SystemTime, bytes: &[u8]) -> io::Result<()> {
    let stem = jiff::Timestamp::try_from(time)
        .map_err(io::Error::other)?
        .strftime(NAME_FORMAT)
        .to_string();
    let extension = if bytes.starts_with(&[0x1f, 0x8b]) { "pb.gz" } else { "txt" };
    let mut file = tempfile::Builder::new().prefix(".partial-").tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;

    let mut name = format!("{stem}.{extension}");
    for copy in 2.. {
        match file.persist_noclobber(folder.join(&name)) {
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => {
                file = refusal.file
            }
            outcome => return outcome.map(drop).map_err(|refusal| refusal.error),
        }
        name = format!("{stem}_{copy}.{extension}");
    }
    Ok(())
}

/// Gives the dump of a saved sample the time that its name holds.
pub(super) fn with_time_of(path: &Path, mut contents: Contents) -> Contents {
    if let ([dump], Some(time)) = (&mut contents.dumps[..], time_of(path)) {
        dump.set_time(time);
    }
    contents
}

fn time_of(path: &Path) -> Option<Timestamp> {
    let name = path.file_name()?.to_str()?;
    let civil = jiff::civil::DateTime::strptime(NAME_FORMAT, name.get(..=name.find('Z')?)?).ok()?;
    let since_epoch = jiff::tz::Offset::UTC.to_timestamp(civil).ok()?.as_duration();
    Timestamp::from_system_time(SystemTime::UNIX_EPOCH.checked_add(since_epoch.try_into().ok()?)?)
}
