//! The only two functions that SQLite and the progress bar want of the system's maths library. With these defined here
//! the linker leaves that library out, and loading it would be a seventh of an idle hook's time.
#![expect(unsafe_code)]

// SAFETY: this has the signature and the results of C's own.
#[unsafe(no_mangle)]
extern "C" fn log(x: f64) -> f64 {
    libm::log(x)
}

// SAFETY: this has the signature and the results of C's own.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
