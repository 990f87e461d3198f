// Rust's locks: each wait_ function waits 50 ms or more while a hold_ function has the lock. The
// idle_ functions sleep on futexes that are no locks.
use std::sync::{mpsc, Condvar, Mutex, RwLock};
use std::{fs, ptr, thread, time::Duration};

static LEDGER: Mutex<u64> = Mutex::new(0);
static RATES: RwLock<u64> = RwLock::new(0);
static READY: (Mutex<u32>, Condvar) = (Mutex::new(0), Condvar::new());

/// Starts the waiter, and returns 50 ms after it has gone to sleep, however busy the machine is.
#[inline(never)]
fn linger(waiter: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    let (sender, receiver) = mpsc::channel();
    let handle = thread::spawn(move || {
        sender.send(fs::read_link("/proc/thread-self").unwrap()).unwrap();
        waiter();
    });
    let status = format!("/proc/{}/status", receiver.recv().unwrap().display());
    while !fs::read_to_string(&status).unwrap().contains("State:\tS") {
        thread::sleep(Duration::from_millis(1));
    }
    thread::sleep(Duration::from_millis(50));
    handle
}

#[inline(never)]
fn wait_mutex(mutex: &Mutex<u64>) {
    *mutex.lock().unwrap() += 1;
}

#[inline(never)]
fn wait_read() {
    unsafe { ptr::read_volatile(&*RATES.read().unwrap()) };
}

#[inline(never)]
fn wait_write() {
    *RATES.write().unwrap() += 1;
}

#[inline(never)]
fn hold_mutex(mutex: &'static Mutex<u64>) {
    let guard = mutex.lock().unwrap();
    let waiter = linger(|| wait_mutex(mutex));
    drop(guard);
    waiter.join().unwrap();
}

#[inline(never)]
fn hold_to_write() {
    let guard = RATES.write().unwrap();
    let waiter = linger(wait_read);
    drop(guard);
    waiter.join().unwrap();
}

#[inline(never)]
fn hold_to_read() {
    let guard = RATES.read().unwrap();
    let waiter = linger(wait_write);
    drop(guard);
    waiter.join().unwrap();
}

#[inline(never)]
fn idle_on_condition(round: u32) {
    drop(READY.1.wait_while(READY.0.lock().unwrap(), |ready| *ready < round));
}

fn main() {
    hold_mutex(&LEDGER);
    hold_mutex(Box::leak(Box::new(Mutex::new(0))));
    hold_to_write();
    hold_to_read();
    // A condition's counter passes the value on which a mutex sleeps.
    for round in 1..5 {
        let sleeper = linger(move || idle_on_condition(round));
        *READY.0.lock().unwrap() = round;
        READY.1.notify_one();
        sleeper.join().unwrap();
    }
    let (sender, receiver) = mpsc::channel::<()>();
    let sleeper = linger(move || receiver.recv().unwrap());
    sender.send(()).unwrap();
    sleeper.join().unwrap();
    println!("lock_rust: ok");
}
