//! The system calls that have no safe wrapper. All `unsafe` code is here.
#![allow(unsafe_code)]

use std::sync::OnceLock;

/// What a process prints, and then ends with success, when its time is up.
static LAST_WORDS: OnceLock<String> = OnceLock::new();

/// Has the process print `last_words` and end after `seconds`, whatever it is doing by then. A
/// thread could do the same, but starting one takes a tenth as long as a whole decision.
pub fn give_up_after(seconds: u32, last_words: String) {
    extern "C" fn give_up(_signal: libc::c_int) {
        let words = LAST_WORDS.get().map_or("", String::as_str);
        // SAFETY: both calls are allowed in a signal handler, and `words` is never freed.
        unsafe {
            libc::write(libc::STDOUT_FILENO, words.as_ptr().cast(), words.len());
            libc::_exit(0);
        }
    }
    LAST_WORDS.get_or_init(|| last_words);
    // SAFETY: the handler reads only what was set above.
    unsafe {
        libc::signal(libc::SIGALRM, give_up as *const () as libc::sighandler_t);
        libc::alarm(seconds);
    }
}

/// Takes back [`give_up_after`].
pub fn keep_going() {
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(0) };
}
