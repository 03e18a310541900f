//! WASI 0.2 that grants nothing. It is here so that what ordinary toolchains build will link and start.

use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::StdRng;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, HasSelf, Linker, Resource, ResourceTable, ResourceType};
use wasmtime_wasi::clocks::WasiClocksCtxView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{HostWallClock, WasiCtx, WasiCtxView, WasiView};

use crate::error::{Fault, Quote};
use crate::guest::Guest;
use crate::limits::{MAX_HANDLES, MAX_LOG_BYTES, MIB};

pub(crate) fn is_wasi(import: &str) -> bool {
    import.starts_with("wasi:")
}

/// Whether `wasmtime_wasi` defines this interface.
fn is_provided(import: &str) -> bool {
    const PACKAGES: [&str; 7] =
        ["cli/", "clocks/monotonic-clock", "clocks/wall-clock", "filesystem/", "io/", "random/", "sockets/"];
    import.strip_prefix("wasi:").and_then(|rest| rest.split_once('@')).is_some_and(|(interface, version)| {
        PACKAGES.iter().any(|package| interface.starts_with(package)) && version.starts_with("0.2.")
    })
}

/// Satisfies every `wasi:` import of the component.
pub(crate) fn link(linker: &mut Linker<Guest>, component: &Component) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);
    monotonic_clock::add_to_linker::<Guest, HasSelf<Wasi>>(linker, Guest::wasi)?;
    link_traps(linker, component)
}

/// Defines the rest of WASI, such as the `wasi:http` that JavaScript brings along, to end the policy when called.
///
/// `Linker::define_unknown_imports_as_traps` would also give new types to the streams that these share with `wasi:io`.
fn link_traps(linker: &mut Linker<Guest>, component: &Component) -> wasmtime::Result<()> {
    let engine = component.engine();
    let mut resources = Vec::new();
    for (import, item) in component.component_type().imports(engine) {
        let ComponentItem::ComponentInstance(interface) = item.ty else { continue };
        let mut stub = if is_wasi(import) && !is_provided(import) { Some(linker.instance(import)?) } else { None };
        for (name, item) in interface.exports(engine) {
            match (item.ty, &mut stub) {
                (ComponentItem::Resource(resource), stub) if !resources.contains(&resource) => {
                    resources.push(resource);
                    if let Some(stub) = stub {
                        stub.resource(name, ResourceType::host::<()>(), |_, _| Ok(()))?;
                    }
                }
                (ComponentItem::ComponentFunc(_), Some(stub)) => {
                    let fault = Fault::Denied(Quote::new(&format!("{import}#{name}")));
                    stub.func_new(name, move |_, _, _, _| Err(fault.clone().into()))?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// One guest's world: no folders, variables, arguments, input or network, and the same time and chance on every run.
pub(crate) struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
    stdout: MemoryOutputPipe,
    stderr: MemoryOutputPipe,
    nanoseconds: u64,
}

impl Wasi {
    pub(crate) fn new() -> Self {
        let (stdout, stderr) = (MemoryOutputPipe::new(MAX_LOG_BYTES), MemoryOutputPipe::new(MAX_LOG_BYTES));
        let mut builder = WasiCtx::builder();
        builder.stdout(stdout.clone()).stderr(stderr.clone()).wall_clock(StoppedClock);
        builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        builder.secure_random(StdRng::seed_from_u64(1)).insecure_random(StdRng::seed_from_u64(2));
        builder.insecure_random_seed(3).max_random_size(MIB as u64);
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self { context: builder.build(), table, stdout, stderr, nanoseconds: 0 }
    }

    /// What the guest wrote to standard output and standard error.
    pub(crate) fn output(&self) -> Result<[String; 2], Fault> {
        let streams = [self.stdout.contents(), self.stderr.contents()];
        if streams.iter().any(|bytes| bytes.len() == MAX_LOG_BYTES) {
            return Err(Fault::LogFlood);
        }
        Ok(streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi();
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.table }
    }
}

/// Always the start of 1970.
struct StoppedClock;

impl HostWallClock for StoppedClock {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

const TICK_NANOSECONDS: u64 = 1000;

/// A clock that ticks when it is read. Timers are the only thing here that a guest could block on, out of
/// the deadline's reach, so none is handed out unless it is already due.
impl monotonic_clock::Host for Wasi {
    fn now(&mut self) -> wasmtime::Result<u64> {
        self.nanoseconds += TICK_NANOSECONDS;
        Ok(self.nanoseconds)
    }

    fn resolution(&mut self) -> wasmtime::Result<u64> {
        Ok(TICK_NANOSECONDS)
    }

    fn subscribe_instant(&mut self, when: u64) -> wasmtime::Result<Resource<DynPollable>> {
        self.subscribe_duration(when.saturating_sub(self.nanoseconds))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> wasmtime::Result<Resource<DynPollable>> {
        if nanoseconds > 0 {
            return Err(Fault::Sleep.into());
        }
        WasiClocksCtxView { ctx: self.context.clocks(), table: &mut self.table }.subscribe_duration(0)
    }
}
