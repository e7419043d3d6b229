//! Any bytes are either rejected as a hook payload, or give a call whose reply is valid JSON.
#![no_main]

use takeback_adapters::{Call, Surface};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for call in Surface::ALL.into_iter().filter_map(|surface| Call::parse(surface, None, bytes).ok()) {
        assert!(!call.session.is_empty());
        if call.can_inject() {
            serde_json::from_str::<serde_json::Value>(&call.reply("takeback: \"text\"")).unwrap();
        }
    }
});
