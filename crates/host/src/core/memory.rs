//! Gives freed memory back to the system.

/// Trims the heap, since glibc keeps what each thread has freed. It blocks.
pub(crate) fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        #[expect(unsafe_code, reason = "the function takes no pointer, and locks for itself")]
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
