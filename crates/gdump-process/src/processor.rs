//! What differs between the processors that gdump reads.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Processor {
    /// A call pushes its return address, so that lies at the far end of the callee's frame.
    Amd64,
    /// A call puts its return address in a register, which the callee saves at its stack pointer.
    Arm64,
}

impl Processor {
    /// The unit in which the tables count the bytes of code.
    pub fn quantum(self) -> u8 {
        if self == Self::Amd64 { 1 } else { 4 }
    }
}
