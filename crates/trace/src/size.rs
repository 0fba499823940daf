//! The size of file that the page and the command line will read.

/// COCO's largest annotation file has 470 MB.
const MAX_MEGABYTES: u64 = 512;

#[derive(Debug, thiserror::Error)]
#[error("it has {0} MB, and the limit for a file is {MAX_MEGABYTES} MB")]
pub struct FileTooLarge(u64);

/// Call it before reading. A page that runs out of memory loses all its work.
pub fn check_file_size(bytes: u64) -> Result<(), FileTooLarge> {
    match bytes.div_ceil(1_000_000) {
        ..=MAX_MEGABYTES => Ok(()),
        megabytes => Err(FileTooLarge(megabytes)),
    }
}
