//! HalFscore, CHAIR, POPE and pass@k, and the files they read.
