//! The guest's memory and our own heap, in huge pages. A run lasts milliseconds, and faults on small pages would
//! take much of that.
#![expect(unsafe_code)]

use std::ffi::c_void;

use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

const HUGE_PAGE: usize = 2 << 20;

/// Grows the main thread's heap ahead of need. Only the pages that get used take memory.
#[cfg(target_env = "gnu")]
pub fn widen_heap() {
    const ROOM: usize = 16 * HUGE_PAGE - 1;
    // SAFETY: these settings only make `malloc` take blocks of this size from its heap, and keep them once freed.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, ROOM as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * ROOM as i32);
    }
    let mut room = std::hint::black_box(Vec::<u8>::with_capacity(ROOM - HUGE_PAGE));
    let lead = room.as_ptr().align_offset(HUGE_PAGE);
    // SAFETY: the range is within the allocation, and this advice changes no byte.
    let _ = unsafe { mm::madvise(room.as_mut_ptr().add(lead).cast(), room.capacity() - lead, Advice::LinuxHugepage) };
    // What comes before the first huge page is set aside unused, and the rest returns to the heap.
    room.shrink_to(lead.max(1));
    room.leak();
}

pub struct HugePages;

// SAFETY: each memory is a fresh, zeroed mapping of its own, and all of its reservation and guard is unreachable until
// it is grown into.
unsafe impl MemoryCreator for HugePages {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let capacity = reserved.ok_or("the memory has no fixed reservation")?;
        let mut memory = Mapping::reserve(capacity, guard).map_err(|error| error.to_string())?;
        memory.grow_to(minimum).map_err(|error| error.to_string())?;
        Ok(Box::new(memory))
    }
}

/// Addresses: a guard, the memory from a huge page's boundary on, and a guard.
struct Mapping {
    start: *mut c_void,
    length: usize,
    base: *mut u8,
    capacity: usize,
    size: usize,
}

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for Mapping {}
// SAFETY: nothing changes through a shared reference.
unsafe impl Sync for Mapping {}

impl Mapping {
    fn reserve(capacity: usize, guard: usize) -> rustix::io::Result<Self> {
        let (length, flags) = (guard + HUGE_PAGE + capacity + guard, MapFlags::PRIVATE | MapFlags::NORESERVE);
        // SAFETY: the kernel chooses the place, so nothing is replaced.
        let start = unsafe { mm::mmap_anonymous(std::ptr::null_mut(), length, ProtFlags::empty(), flags) }?;
        // SAFETY: this advice changes no byte. A kernel that refuses it gives small pages.
        let _ = unsafe { mm::madvise(start, length, Advice::LinuxHugepage) };
        let base = start.map_addr(|start| (start + guard).next_multiple_of(HUGE_PAGE)).cast();
        Ok(Self { start, length, base, capacity, size: 0 })
    }
}

// SAFETY: `base` never moves, and `size` bytes from it can be read and written.
unsafe impl LinearMemory for Mapping {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    /// Opens whole huge pages. A stray access just past the end therefore meets the guest's own spare bytes, not a trap.
    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        wasmtime::ensure!(size <= self.capacity, "the memory cannot grow past its reservation");
        let [open, wanted] = [self.size, size].map(|size| size.next_multiple_of(HUGE_PAGE).min(self.capacity));
        if wanted > open {
            // SAFETY: the range is inside the reservation, and short of the guard.
            unsafe { mm::mprotect(self.base.cast(), wanted, MprotectFlags::READ | MprotectFlags::WRITE) }?;
        }
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.base
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: Wasmtime drops a memory only once nothing refers to it.
        let _ = unsafe { mm::munmap(self.start, self.length) };
    }
}
