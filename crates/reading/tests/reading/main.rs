mod clash;
mod classifier;
