//! Hands each exported call to the logic, with the imported platform.
