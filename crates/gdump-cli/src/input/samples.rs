//! The samples that `watch --save` keeps: the response as it came, with its time in the name.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use gdump::{Contents, Timestamp};

use crate::output::PARTIAL_PREFIX;

const NAME_FORMAT: &str = "goroutines-%Y%m%dT%H%M%S%.3fZ";
const HEAD_BYTES: u64 = 16;

/// Writes a sample whole or not at all, and never over another file.
pub fn save(folder: &Path, time: SystemTime, mut bytes: impl Read) -> io::Result<()> {
    let stem = jiff::Timestamp::try_from(time)
        .map_err(io::Error::other)?
        .strftime(NAME_FORMAT)
        .to_string();
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let extension = if gdump_parse::is_gzip(&head) { "pb.gz" } else { "txt" };
    let mut file = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempfile_in(folder)?;
    file.write_all(&head)?;
    io::copy(&mut bytes, &mut file)?;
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

/// Gives the dump of a new sample the time at which it was taken, unless it has its own.
pub fn stamp(contents: &mut Contents, time: SystemTime) {
    if let ([dump], Some(time)) = (&mut contents.dumps[..], Timestamp::from_system_time(time))
        && dump.time().is_none()
    {
        dump.set_time(time);
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_sample_of_one_moment_gets_a_name_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        save(folder.path(), SystemTime::UNIX_EPOCH, &b"first"[..]).unwrap();
        save(folder.path(), SystemTime::UNIX_EPOCH, &b"second"[..]).unwrap();
        let read = |end| {
            std::fs::read(folder.path().join(format!("goroutines-19700101T000000.000Z{end}")))
                .unwrap()
        };
        assert_eq!([read(".txt"), read("_2.txt")], [&b"first"[..], b"second"]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
