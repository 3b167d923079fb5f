//! The settings. Each is declared once, and can be given as a flag, as a variable, or in the settings file.

mod limits;
mod listen;
mod output;

pub use self::limits::{EngineSettings, LoadSettings};
pub use self::listen::{AccessSettings, ListenSettings, ServerTlsSettings};
pub use self::output::{ClientTlsSettings, DataSettings, LineFormat, OutputSettings};
