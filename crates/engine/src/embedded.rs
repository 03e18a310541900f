//! Loads precompiled code from planvet's own binary. Copying it would be a fifth of a small plan's run time.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::component::Component;
use wasmtime::{Config, Engine};

/// Elsewhere, making pages executable takes more than `mprotect`, so wasmtime does it on a copy.
const RUNS_IN_PLACE: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

/// Bytes that start on a page of their own.
#[repr(C, align(4096))]
pub struct Paged<Bytes: ?Sized>(pub Bytes);

/// The output of `precompile_component` in build.rs.
pub struct Embedded {
    code: &'static Paged<[u8]>,
    /// wasmtime allows only one component at each address.
    in_use: AtomicBool,
}

impl Embedded {
    /// # Safety
    ///
    /// `code` must be the unchanged output of `precompile_component`, and be given only once.
    pub const unsafe fn new(code: &'static Paged<[u8]>) -> Self {
        Self { code, in_use: AtomicBool::new(false) }
    }

    pub fn load(&self, engine: &Engine) -> wasmtime::Result<Component> {
        if RUNS_IN_PLACE && !self.in_use.swap(true, Ordering::Relaxed) {
            // SAFETY: `new` vouches for the bytes, and as an immutable static they never change or go away.
            let in_place = unsafe { Component::deserialize_raw(engine, NonNull::from(&self.code.0)) };
            if in_place.is_ok() {
                return in_place;
            }
        }
        // SAFETY: `new` vouches for the bytes.
        unsafe { Component::deserialize(engine, &self.code.0) }
    }
}

/// Lets an engine run code that lies in memory which it does not own.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub fn allow_in_place(config: &mut Config) {
    use rustix::mm::{MprotectFlags, mprotect};

    struct Publisher;

    impl wasmtime::CustomCodeMemory for Publisher {
        fn required_alignment(&self) -> usize {
            align_of::<Paged<()>>()
        }

        fn publish_executable(&self, text: *const u8, length: usize) -> wasmtime::Result<()> {
            // SAFETY: wasmtime passes whole pages that hold only compiled code and are read-only already.
            Ok(unsafe { mprotect(text.cast_mut().cast(), length, MprotectFlags::READ | MprotectFlags::EXEC) }?)
        }

        /// Pages are either unmapped next or part of the binary, so none is written again.
        fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
            Ok(())
        }
    }

    config.with_custom_code_memory(Some(std::sync::Arc::new(Publisher)));
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub fn allow_in_place(_: &mut Config) {}

#[cfg(test)]
mod tests {
    use crate::{BUILTIN, builtin, engine};

    #[test]
    fn the_first_load_runs_in_place_and_later_ones_copy() {
        let engine = engine().unwrap();
        let components = [builtin(&engine).unwrap(), builtin(&engine).unwrap()];
        let in_place = components.each_ref().map(|it| it.image_range().start == BUILTIN.code.0.as_ptr());
        assert_eq!(in_place, [super::RUNS_IN_PLACE, false]);
    }
}
