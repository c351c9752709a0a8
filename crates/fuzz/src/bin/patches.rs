//! A patch in either form, applied to the file that follows it after a NUL.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut halves = input.splitn(2, |byte| *byte == 0);
    if let Some(Ok(patch)) = halves.next().map(str::from_utf8) {
        tools::try_patch(patch, halves.next().unwrap_or(b"one\ntwo\n\tthree\r\n\none\ntwo"));
    }
});
