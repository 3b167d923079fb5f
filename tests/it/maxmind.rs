//! Writes MaxMind databases.

use serde_json::{Value, json};

/// A file that cuts the IPv4 addresses into equal parts, one for each of `records`. Their number is a power of two,
/// and a part whose record is null has none.
pub fn database(kind: &str, records: &[Value]) -> Vec<u8> {
    let nodes = records.len() - 1;
    let mut data = vec![0; 16];
    let leaves = records.iter().map(|record| {
        if record.is_null() {
            return nodes;
        }
        let pointer = nodes + data.len();
        encode(record, &mut data);
        pointer
    });
    // The tree is laid out level by level, so each pointer but those to the leaves is one more than the last.
    let mut file: Vec<u8> =
        (1..nodes).chain(leaves).flat_map(|to| (to as u32).to_be_bytes().into_iter().skip(1)).collect();
    file.extend(data);
    file.extend(b"\xab\xcd\xefMaxMind.com");
    let metadata = json!({
        "binary_format_major_version": 2, "binary_format_minor_version": 0, "build_epoch": 1_u64 << 40, "database_type": kind,
        "description": {}, "ip_version": 4, "languages": [], "node_count": nodes, "record_size": 24,
    });
    encode(&metadata, &mut file);
    file
}

fn encode(value: &Value, out: &mut Vec<u8>) {
    let mut head = |kind: u8, size: usize| match (kind, size as u8) {
        (8.., size) => out.extend([size, kind - 7]),
        (_, size @ 29..) => out.extend([kind << 5 | 29, size - 29]),
        (_, size) => out.push(kind << 5 | size),
    };
    match value {
        Value::Bool(flag) => head(14, usize::from(*flag)),
        Value::String(text) => {
            head(2, text.len());
            out.extend(text.bytes());
        }
        Value::Number(number) => {
            let (kind, bytes) = match number.as_u64() {
                Some(small @ ..0x1_0000) => (5, (small as u16).to_be_bytes().to_vec()),
                Some(large) => (9, large.to_be_bytes().to_vec()),
                None => (3, number.as_f64().unwrap().to_be_bytes().to_vec()),
            };
            head(kind, bytes.len());
            out.extend(bytes);
        }
        Value::Array(items) => {
            head(11, items.len());
            items.iter().for_each(|item| encode(item, out));
        }
        Value::Object(entries) => {
            head(7, entries.len());
            for (key, value) in entries {
                encode(&json!(key), out);
                match value.as_u64() {
                    // Readers insist that this one has 32 bits.
                    Some(count) if key == "node_count" => {
                        out.extend([6 << 5 | 4].into_iter().chain((count as u32).to_be_bytes()))
                    }
                    _ => encode(value, out),
                }
            }
        }
        Value::Null => unreachable!("the format has no null"),
    }
}
