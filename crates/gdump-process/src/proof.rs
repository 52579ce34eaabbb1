//! Proves which goroutines can never wake, as Go's `goroutineleak` profile does.
//!
//! It marks from the variables and from the goroutines that can run. A parked goroutine whose
//! channel or lock has been reached can run too. Every word of an object counts as a pointer, so the
//! proof errs only towards "can wake".

use foldhash::HashMap;

use crate::goroutines::Goroutines;
use crate::heap::Heap;
use crate::memory::words;
use crate::status::Status;
use crate::waits::Waker;

struct Marking<'a> {
    heap: &'a Heap,
    is_marked: Vec<bool>,
    /// By object, whether it is a key of either map.
    is_watched: Vec<bool>,
    /// By object, the goroutines that can wake once it is reached.
    waiters: HashMap<usize, Vec<usize>>,
    /// The `g` and the queue entries of each parked goroutine. The runtime's lists point to these,
    /// which wakes nobody, so they are scanned only with their goroutine.
    owners: HashMap<usize, usize>,
    pending: Vec<&'a [u8]>,
    woken: Vec<usize>,
}

pub(crate) fn mark_leaks(heap: &Heap, goroutines: &mut Goroutines) {
    let (is_marked, is_watched) = (vec![false; heap.objects], vec![false; heap.objects]);
    let (waiters, owners) = (HashMap::default(), HashMap::default());
    let mut marking = Marking {
        heap,
        is_marked,
        is_watched,
        waiters,
        owners,
        pending: Vec::new(),
        woken: Vec::new(),
    };
    let object = |&address: &u64| Some(heap.object_at(address)?.0);
    for (index, (goroutine, roots)) in goroutines.all.iter().zip(&goroutines.roots).enumerate() {
        // What is not in the heap is a variable or on a stack, and counts as reachable.
        let wakers: Option<Vec<usize>> = match &roots.waker {
            Waker::OneOf(addresses) if goroutine.bubble.is_none() => {
                addresses.iter().map(object).collect()
            }
            _ => None,
        };
        let Some(wakers) = wakers else {
            marking.woken.push(index);
            continue;
        };
        for waker in wakers {
            marking.is_watched[waker] = true;
            marking.waiters.entry(waker).or_default().push(index);
        }
        for own in roots.sudogs.iter().chain([&goroutine.address]).filter_map(object) {
            marking.is_watched[own] = true;
            marking.owners.insert(own, index);
        }
    }

    heap.roots.iter().for_each(|&it| marking.reach(it, false));
    heap.registers.iter().for_each(|&it| marking.reach(it, true));
    let mut can_wake = vec![false; goroutines.all.len()];
    loop {
        while let Some(bytes) = marking.pending.pop() {
            words(bytes).for_each(|it| marking.reach(it, false));
        }
        let Some(index) = marking.woken.pop() else { break };
        if !std::mem::replace(&mut can_wake[index], true) {
            let (goroutine, roots) = (&goroutines.all[index], &goroutines.roots[index]);
            let own = roots.sudogs.iter().chain([&goroutine.address]);
            marking.pending.extend(own.filter_map(|&it| Some(heap.object_at(it)?.1)));
            let is_at_work = matches!(goroutine.status, Status::Running | Status::Runnable);
            roots.pointers.iter().for_each(|&it| marking.reach(it, is_at_work));
        }
    }
    for (goroutine, can_wake) in goroutines.all.iter_mut().zip(can_wake) {
        goroutine.is_proved = !can_wake && !goroutine.is_system;
    }
    if is_all_asleep(heap, goroutines) {
        // That is as true of the idle ones, but they are not what has hung.
        for goroutine in &mut goroutines.all {
            let mut frames = goroutines.frames[goroutine.frames.clone()].iter();
            goroutine.is_proved |= goroutine.id == 1
                || frames.any(|&it| goroutines.sites[it].name() == "testing.tRunner");
        }
    }
}

/// The runtime's own test for a deadlock, which the alarm of `go test` keeps from ever firing.
fn is_all_asleep(heap: &Heap, goroutines: &Goroutines) -> bool {
    let Some(timers) = &heap.timers else { return false };
    goroutines.all.iter().zip(&goroutines.roots).all(|(goroutine, roots)| match &roots.waker {
        Waker::OneOf(objects) => {
            goroutine.bubble.is_none() && !objects.iter().any(|it| timers.contains(it))
        }
        Waker::Anything => goroutine.is_system && goroutine.status == Status::Waiting,
    })
}

impl Marking<'_> {
    /// Code that `is_at_work` may have taken a goroutine off its queue, and be about to wake it.
    fn reach(&mut self, address: u64, is_at_work: bool) {
        let Some((object, bytes)) = self.heap.object_at(address) else { return };
        if self.is_watched[object] {
            self.woken.extend(self.waiters.remove(&object).into_iter().flatten());
            if let Some(&owner) = self.owners.get(&object) {
                return self.woken.extend(is_at_work.then_some(owner));
            }
        }
        if !std::mem::replace(&mut self.is_marked[object], true) && !bytes.is_empty() {
            self.pending.push(bytes);
        }
    }
}
