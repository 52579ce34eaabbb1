//! The shapes that would show a pass to be quadratic.

use crate::Shape;

pub(crate) fn goroutine(shape: Shape, index: u64) -> String {
    let (id, minutes) = (index + 2, 1 + index % 50);
    let lock = |address: u64, owner: &str| {
        format!(
            "[sync.Mutex.Lock, {minutes} minutes]:\nsync.runtime_SemacquireMutex(0x0?, 0x0?, 0x0?)\n\truntime/sema.go:77 +0x25\n\
             sync.(*Mutex).lockSlow({address:#x})\n\tsync/mutex.go:171 +0x15d\nsync.(*Mutex).Lock(...)\n\tsync/mutex.go:90\n\
             shop/store.(*{owner}).Get({address:#x})\n\tshop/store/store.go:30 +0x4e"
        )
    };
    let wait = |state: &str, function: &str, line: u64| {
        format!(
            "[{state}, {minutes} minutes]:\nshop/store.{function}()\n\tshop/store/store.go:{line} +0x4e"
        )
    };
    let own_address = 0xc0_0000_0000 + 64 * index;
    let stack = match shape {
        Shape::OneLock => lock(0xc0_0000_0000, "Store"),
        Shape::ManyLocks => lock(own_address, "Store"),
        Shape::ManyFindings if index.is_multiple_of(2) => {
            lock(own_address, &format!("Store{index}"))
        }
        Shape::ManyFindings => wait("chan send", "(*Queue).Put", index),
        Shape::ManyLabels => {
            wait("select", "serve", 40).replacen("]:", &format!("] {{request: r{index}}}:"), 1)
        }
        _ => wait("select", "serve", 40),
    };
    let parent = if shape == Shape::LongLineage { id - 1 } else { 1 };
    format!(
        "goroutine {id} {stack}\ncreated by shop/store.Start in goroutine {parent}\n\tshop/store/store.go:12 +0x66"
    )
}
