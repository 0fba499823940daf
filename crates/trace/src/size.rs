//! The sizes of file that the page and the command line will read.

#[derive(Clone, Copy, Debug)]
pub struct SizeLimit {
    what: &'static str,
    megabytes: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("it has {megabytes} MB, and the limit for {} is {} MB", limit.what, limit.megabytes)]
pub struct FileTooLarge {
    megabytes: u64,
    limit: SizeLimit,
}

impl SizeLimit {
    /// COCO's largest annotation file has 470 MB.
    pub const FILE: Self = Self {
        what: "a file",
        megabytes: 512,
    };
    /// The paper's rank of 128, on every block of the larger model, takes 139 MB.
    pub const ADAPTER: Self = Self {
        what: "an adapter",
        megabytes: 200,
    };

    /// Call it before reading. A page that runs out of memory loses all its work.
    pub fn check(self, bytes: u64) -> Result<(), FileTooLarge> {
        match bytes.div_ceil(1_000_000) {
            megabytes if megabytes > self.megabytes => Err(FileTooLarge {
                megabytes,
                limit: self,
            }),
            _ => Ok(()),
        }
    }
}
