//! Documents as NDJSON, for standard output, files and endpoints.

use super::{Encoder, Outgoing};
use crate::config::LineFormat;
use crate::document::json;
use crate::error::Error;

impl Encoder for LineFormat {
    fn needs_id(&self) -> bool {
        *self == Self::Envelope
    }

    fn encode(&self, document: &Outgoing<'_>, out: &mut Vec<u8>) -> Result<(), Error> {
        let action = document.action;
        if !action.op.has_document() {
            let reason = format!("this output only appends, so it cannot carry out [{}]", action.op.name());
            return Err(Error::illegal_argument(reason));
        }
        action.check_parameters()?;
        if *self == Self::Envelope {
            out.extend_from_slice(br#"{"_index":"#);
            json::write_str_and(b',', document.metadata.index.unwrap_or_default(), out);
            out.extend_from_slice(br#""_id":"#);
            json::write_str_and(b',', document.metadata.id.unwrap_or_default(), out);
            out.extend_from_slice(br#""_source":"#);
            document.write_source(out)?;
            out.push(b'}');
        } else {
            document.write_source(out)?;
        }
        out.push(b'\n');
        Ok(())
    }
}
