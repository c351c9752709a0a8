//! A call's method and parameters, as any client may send them.
#![no_main]

libfuzzer_sys::fuzz_target!(|call: &str| {
    if let Some((method, params)) = call.split_once(' ')
        && let Err(refusal) = protocol::Request::parse(method, params)
    {
        assert!(refusal.hint.is_some(), "{refusal}");
    }
});
