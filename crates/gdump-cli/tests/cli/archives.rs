//! Compression and bundles.

use std::io::{Cursor, Write};

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::server::{Server, binary};
use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn compression_is_told_by_content_and_may_come_in_frames() {
    let text = text_of(CONVOY).into_bytes();
    let (start, end) = text.split_at(text.len() / 2);
    for compress in [gzip, bzip2, zstd] {
        for bytes in [compress(&text), [compress(start), compress(end)].concat()] {
            piped(&["summarize", "--strict"], bytes).exits(0).prints("212 goroutines");
        }
    }
    let skippable = vec![0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7];
    piped(&["summarize"], [skippable, zstd(&text)].concat()).prints("212 goroutines");
}

#[test]
fn bundles_nest_and_their_other_members_are_passed_over() {
    let (convoy, healthy) = (text_of(CONVOY), text_of(HEALTHY));
    let inner = zip(&[("b.txt.gz", &gzip(healthy.as_bytes())), ("empty", b"")]);
    let members: [(&str, &[u8]); 3] =
        [("README", b"hello"), ("pod/a.txt", convoy.as_bytes()), ("inner.zip", &inner)];
    let scratch = Scratch::new();
    for bundle in [zstd(&tar(&members)), zip(&members)] {
        let path = scratch.write("bundle", &bundle);
        let dumps = &json(&["summarize", &path, "--strict"])["dumps"];
        assert_eq!(each(dumps, "goroutines"), [212, 73]);
        assert_eq!(dumps[1]["source"], format!("{path}!inner.zip!b.txt.gz"));
        piped(&["summarize"], &bundle).exits(0).prints("2 dumps");
    }
}

#[test]
fn a_bundle_without_a_dump_says_so() {
    for pack in [tar, zip] {
        piped(&["summarize"], pack(&[("README", b"hello")]))
            .refuses("no member of the archive holds");
    }
}

#[test]
fn a_cut_stream_gives_what_came_before_the_cut() {
    let text = text_of(LEAKING[3]).into_bytes();
    for compress in [gzip, bzip2, zstd] {
        let bytes = compress(&text);
        piped(&["summarize", "--strict"], &bytes[..bytes.len() * 3 / 4])
            .exits(2)
            .prints("informers")
            .says("warning");
    }
}

#[test]
fn a_cut_bundle_keeps_its_whole_members() {
    let (first, second) = (text_of(HEALTHY), text_of(LEAKING[3]));
    let members = [("a", first.as_bytes()), ("b", second.as_bytes())];
    for bundle in [tar(&members), gzip(&tar(&members))] {
        let run = piped(&["summarize", "--format", "json"], &bundle[..bundle.len() / 2])
            .exits(0)
            .says("warning");
        assert_eq!(run.json()["dumps"][0]["goroutines"], 73);
    }
    let bundle = zip(&members);
    piped(&["summarize"], &bundle[..bundle.len() / 2]).refuses("the zip file is cut or damaged");
}

#[test]
fn endless_nesting_and_unknown_compression_are_refused() {
    let nested = (0..9).fold(text_of(HEALTHY).into_bytes(), |bytes, _| gzip(&bytes));
    piped(&["summarize"], nested).refuses("over the limit of 8 nested archives");
    piped(&["summarize"], b"\xfd7zXZ\0\0").refuses("cannot read xz");
}

fn flipped(mut bytes: Vec<u8>, from_end: usize) -> Vec<u8> {
    let at = bytes.len() - from_end;
    bytes[at] ^= 1;
    bytes
}

/// From a pipe and from a URL, the dump is read, and there is a warning that fails `--strict`.
#[track_caller]
fn assert_warns(bundle: Vec<u8>, warning: &str) {
    let from_pipe = piped(&["summarize", "--strict"], &bundle);
    let server = Server::start(move |_| binary(&bundle));
    for run in [from_pipe, gdump(&["summarize", "--strict", &server.url()])] {
        run.exits(2).prints("73").says("warning").says(warning);
    }
}

#[test]
fn a_wrong_checksum_is_a_warning_beside_the_dump() {
    let text = text_of(HEALTHY).into_bytes();
    for inner in [tar(&[("a", &text)]), text] {
        assert_warns(flipped(gzip(&inner), 8), "checksum");
        assert_warns(flipped(zstd(&inner), 1), "checksum");
        assert_warns([flipped(zstd(&inner), 1), zstd(b"")].concat(), "checksum");
    }
}

#[test]
fn padding_after_gzip_is_no_damage_and_joined_tar_files_are_all_read() {
    let text = text_of(HEALTHY).into_bytes();
    let joined = [tar(&[("a", &text)]), tar(&[("b", &text)])].concat();
    piped(&["summarize", "--strict"], [gzip(&joined), vec![0; 999]].concat())
        .exits(0)
        .prints("2 dumps");
}

#[test]
fn a_member_that_cannot_be_read_is_named_wherever_it_lies() {
    let text = text_of(HEALTHY);
    let (good, bad) = (("a", text.as_bytes()), ("b.xz", &b"\xfd7zXZ\0\0"[..]));
    for pack in [tar, zip] {
        assert_warns(pack(&[good, bad]), "!b.xz");
        assert_warns(pack(&[bad, good]), "!b.xz");
    }
}

#[test]
fn a_tar_file_is_known_to_be_cut_at_any_place() {
    let text = text_of(HEALTHY);
    let bundle = tar(&[("a", text.as_bytes()), ("README", &[b'x'; 600])]);
    // Between members, in a header, in the other text, in its padding, and before the end mark.
    for lost in [2560, 2300, 1900, 1100, 1024] {
        assert_warns(bundle[..bundle.len() - lost].to_vec(), "the tar file is cut or damaged");
    }
}

#[test]
fn members_of_one_name_get_a_warning() {
    let text = text_of(HEALTHY).into_bytes();
    assert_warns(tar(&[("a", &text), ("a", &text)]), "the same name");
    // The writer refuses such names, so they are made equal afterwards.
    let mut bundle = zip(&[("dump-1", &text), ("dump-2", &text)]);
    while let Some(at) = bundle.windows(6).position(|name| name == b"dump-2") {
        bundle[at + 5] = b'1';
    }
    assert_warns(bundle, "the same name");
}

#[test]
fn sparse_members_get_a_warning() {
    let dump = tar(&[("a", text_of(HEALTHY).as_bytes())]);
    let mut gnu = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNUSparse);
    header.set_size(0);
    header.as_gnu_mut().unwrap().set_real_size(0);
    gnu.append_data(&mut header, "holes", &b""[..]).unwrap();

    let mut pax = tar::Builder::new(Vec::new());
    pax.append_pax_extensions([("GNU.sparse.major", &b"1"[..])]).unwrap();
    header.set_entry_type(tar::EntryType::Regular);
    pax.append_data(&mut header, "holes", &b""[..]).unwrap();
    for archive in [gnu, pax] {
        assert_warns([archive.into_inner().unwrap(), dump.clone()].concat(), "!holes: a sparse");
    }
}

#[test]
fn no_limit_on_nesting_overflows_the_stack() {
    let scratch = Scratch::new();
    let nested = (0..101).fold(b"text".to_vec(), |bytes, _| gzip(&bytes));
    gdump(&["stacks", &scratch.write("a", nested), HEALTHY, "--max-archive-nesting", "99999"])
        .exits(2)
        .says("over 100 nested archives");
}
