//! The thread pool of the CPU kernels.
//!
//! A token takes 150 parallel steps of a few microseconds each, too short to wake a sleeping thread
//! for. So threads spin briefly, then sleep, and claim tasks one by one: a busy core delays nobody.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Condvar, Mutex};

/// About a tenth of a millisecond. WebAssembly has no pause instruction, so its turns are shorter.
const SPINS: usize = if cfg!(target_family = "wasm") {
    200_000
} else {
    4_000
};

struct Job<'a> {
    tasks: usize,
    run: &'a (dyn Fn(usize) + Sync),
}

/// Held by the thread whose job is running.
static OWNER: Mutex<()> = Mutex::new(());
static JOB: AtomicPtr<Job<'static>> = AtomicPtr::new(std::ptr::null_mut());
static UNCLAIMED: AtomicUsize = AtomicUsize::new(0);
static UNFINISHED: AtomicUsize = AtomicUsize::new(0);
static HELPERS: AtomicUsize = AtomicUsize::new(0);
static STARTED: Signal = Signal::new();
static FINISHED: Signal = Signal::new();

/// The number of threads that share a job, the caller included.
pub fn count() -> usize {
    HELPERS.load(Relaxed) + 1
}

/// Brings the pool up to `threads`, the caller included. Later calls do nothing.
#[cfg(not(target_family = "wasm"))]
pub fn start(threads: usize) {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        for _ in 1..threads {
            std::thread::spawn(|| serve());
        }
    });
}

/// Joins the pool for good. In a browser, each web worker that shares the memory calls this.
pub fn serve() -> ! {
    HELPERS.fetch_add(1, Relaxed);
    loop {
        STARTED.wait_until(|| UNCLAIMED.load(SeqCst) > 0);
        work();
    }
}

/// Calls `run` with each number below `tasks`, on all threads, and returns when all are done.
pub(crate) fn for_each(tasks: usize, run: &(dyn Fn(usize) + Sync)) {
    let owner = (tasks > 1 && count() > 1)
        .then(|| OWNER.try_lock().ok())
        .flatten();
    if owner.is_none() {
        return (0..tasks).for_each(run);
    }
    let job = Job { tasks, run };
    JOB.store((&raw const job).cast_mut().cast(), SeqCst);
    UNFINISHED.store(tasks, SeqCst);
    UNCLAIMED.store(tasks, SeqCst);
    STARTED.notify();
    work();
    FINISHED.wait_until(|| UNFINISHED.load(SeqCst) == 0);
}

fn work() {
    while let Ok(left) = UNCLAIMED.try_update(SeqCst, SeqCst, |left| left.checked_sub(1)) {
        // SAFETY: `for_each` keeps its job alive until every claimed task has finished.
        let job = unsafe { &*JOB.load(SeqCst) };
        let task = std::panic::AssertUnwindSafe(|| (job.run)(job.tasks - left));
        // Unwinding would free the job under the other threads, or leave its owner waiting.
        if std::panic::catch_unwind(task).is_err() {
            std::process::abort();
        }
        if UNFINISHED.fetch_sub(1, SeqCst) == 1 {
            FINISHED.notify();
        }
    }
}

/// A condition variable that costs one load when nobody sleeps on it.
struct Signal {
    sleepers: AtomicUsize,
    lock: Mutex<()>,
    changed: Condvar,
}

impl Signal {
    const fn new() -> Self {
        Self {
            sleepers: AtomicUsize::new(0),
            lock: Mutex::new(()),
            changed: Condvar::new(),
        }
    }

    fn wait_until(&self, ready: impl Fn() -> bool) {
        for _ in 0..SPINS {
            if ready() {
                return;
            }
            std::hint::spin_loop();
        }
        self.sleepers.fetch_add(1, SeqCst);
        let guard = self.lock.lock().expect("nothing panics under this lock");
        drop(self.changed.wait_while(guard, |()| !ready()));
        self.sleepers.fetch_sub(1, SeqCst);
    }

    fn notify(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            // Taking the lock waits out a thread that is between its check and its sleep.
            drop(self.lock.lock());
            self.changed.notify_all();
        }
    }
}
