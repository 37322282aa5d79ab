//! Checksums of R's values that are the same in every session and version of R.

use extendr_api::prelude::*;
use sha2::{Digest, Sha256};

use crate::failure::{Failure, Outcome, reply};
use crate::job::Job;

/// Attributes do not count. Each vector starts with its length, so that no two values run together.
fn absorb(digest: &mut Sha256, value: &Robj) -> Outcome<()> {
    digest.update((value.len() as u64).to_le_bytes());
    match value.rtype() {
        _ if value.len() == 0 => {}
        Rtype::List => {
            List::try_from(value)?.values().try_for_each(|item| absorb(digest, &item))?;
        }
        Rtype::Strings => value.as_str_iter().into_iter().flatten().for_each(|text| {
            digest.update(text);
            digest.update([0]);
        }),
        Rtype::Logicals => {
            let flags = value.as_logical_slice().unwrap_or_default();
            flags
                .iter()
                .for_each(|flag| digest.update([flag.is_true().into(), flag.is_na().into()]));
        }
        Rtype::Raw => digest.update(<&[u8]>::try_from(value)?),
        Rtype::Integers => digest.update(bytemuck::cast_slice(<&[i32]>::try_from(value)?)),
        Rtype::Doubles => digest.update(bytemuck::cast_slice(<&[f64]>::try_from(value)?)),
        other => return Err(Failure::new("internal", format!("{other:?} has no checksum."))),
    }
    Ok(())
}

#[extendr]
fn rs_checksum(value: Robj, job: Job) -> List {
    // Strings can be read only on R's own thread.
    drop(job);
    reply(|| {
        let mut digest = Sha256::new();
        absorb(&mut digest, &value)?;
        Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    })
}

extendr_module! {
    mod checksum;
    fn rs_checksum;
}
